package toolcall

import (
	"sync"

	"dsh-jev-sidecar/internal/toolcall/shell"
)

// memo holds what follows from a call's tool and arguments alone. It is safe for concurrent use.
type memo struct {
	tool, arguments string

	args     lazy[Arguments]
	identity lazy[string]
	line     lazy[shell.Line]
	files    lazy[[2][]string]
}

// lazy is a value that is worked out on its first use. It takes far less memory than sync.OnceValue.
// After a panic it is worked out again: an empty command line would pass for one that shows no credential file.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (l *lazy[T]) get(work func() T) T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done {
		l.value = work()
		l.done = true
	}
	return l.value
}

// Memoized returns the call in a form that decodes its arguments and parses its command only once. A call
// that stays in a conversation is asked about them at every turn. If like is the same call, the two share that work.
func (c Call) Memoized(like Call) Call {
	if c.memo == nil {
		c.memo = like.memo
	}
	c.memo = c.ownMemo()
	c.Arguments = c.memo.arguments // One copy is enough, and a string is quickest to compare with itself.
	return c
}

// ownMemo returns a new memo for a call that has none, and for a copy whose tool or arguments have been changed.
func (c Call) ownMemo() *memo {
	if c.memo != nil && c.memo.tool == c.Tool && c.memo.arguments == c.Arguments {
		return c.memo
	}
	return &memo{tool: c.Tool, arguments: c.Arguments}
}
