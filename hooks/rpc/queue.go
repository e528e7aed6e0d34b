package rpc

import "sync"

// Queue runs functions one after another without holding up its caller. The zero value is ready.
// It has one goroutine while it has work, since thousands of messages can wait when a conversation is sent again.
type Queue struct {
	mu      sync.Mutex
	waiting []func()
	running bool
}

// Go runs do after all that was queued before it. A panic costs only that function.
func (q *Queue) Go(do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting = append(q.waiting, do); !q.running {
		q.running = true
		go q.drain()
	}
}

func (q *Queue) drain() {
	for do := q.next(); do != nil; do = q.next() {
		func() {
			defer func() { _ = recover() }()
			do()
		}()
	}
}

// next returns nil when nothing waits, and the caller must then stop.
func (q *Queue) next() (do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.running = len(q.waiting) > 0; q.running {
		do, q.waiting[0] = q.waiting[0], nil
		q.waiting = q.waiting[1:]
	}
	return do
}

// Wait returns when all that has been queued so far is done.
func (q *Queue) Wait() {
	done := make(chan struct{})
	q.Go(func() { close(done) })
	<-done
}
