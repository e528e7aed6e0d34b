package ledger

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"go.etcd.io/bbolt"
)

// This file reads bbolt's pages itself, only to see that they form a tree. Every
// page that the root leads to, or that is listed as free, must lie in the file and
// be met once. The walk trusts Go's bounds checks: any panic in it means damage.

// The layout of bbolt's pages, which is fixed by the version in the file's header.
const (
	headerBytes    = 16 // Id (8), kind (2), entries (2), further pages (4).
	entryBytes     = 16
	bucketBytes    = 16 // Root page (8), sequence (8); a root of zero is followed by the page itself.
	freelistOffset = headerBytes + 32
	branchPage     = 1
	leafPage       = 2
	bucketFlag     = 1
)

// buffers spares a busy sidecar a new copy of the file at each write.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// checkPages walks the tree before bbolt does. One wrong bit in a length or a
// child's id sends bbolt into a loop that exhausts memory, which no recover can
// catch, and its own Tx.Check can fault on a goroutine of its own. Here the same
// bit is a plain panic, such as a slice out of range.
func checkPages(tx *bbolt.Tx, file io.ReaderAt) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(tx.Size()))
	w := walker{data: span(*buffer, 0, int(tx.Size())), pageSize: tx.DB().Info().PageSize, claimed: map[uint64]bool{0: true, 1: true}}
	if _, err := file.ReadAt(w.data, 0); errors.Is(err, io.EOF) {
		return errDamaged
	} else if err != nil {
		return err
	}
	w.walk(w.page(uint64(tx.Cursor().Bucket().Root())))
	if tx.Writable() {
		// The file has two headers, and transactions write them in turn.
		header := w.data[(tx.ID()-1)%2*w.pageSize:]
		free := w.page(binary.NativeEndian.Uint64(header[freelistOffset:]))
		for i := range int(binary.NativeEndian.Uint16(free[10:])) {
			w.claim(binary.NativeEndian.Uint64(free[headerBytes+8*i:]))
		}
	}
	return nil
}

type walker struct {
	data     []byte
	pageSize int
	claimed  map[uint64]bool
}

// claim insists that a page is in the file, and in use or free only once.
func (w walker) claim(id uint64) {
	if w.claimed[id] || id >= uint64(len(w.data)/w.pageSize) {
		panic(errDamaged)
	}
	w.claimed[id] = true
}

func (w walker) page(id uint64) []byte {
	page := w.data[int(id)*w.pageSize:]
	if binary.NativeEndian.Uint64(page) != id {
		panic(errDamaged)
	}
	pages := 1 + number(page, 12)
	for i := range uint64(pages) {
		w.claim(id + i)
	}
	return span(page, 0, pages*w.pageSize)
}

func (w walker) walk(page []byte) {
	kind, entries := binary.NativeEndian.Uint16(page[8:]), int(binary.NativeEndian.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || entries == 0) {
		panic(errDamaged)
	}
	for i := range entries {
		entry := page[headerBytes+i*entryBytes:]
		if kind == branchPage {
			span(entry, number(entry, 0), number(entry, 4))
			w.walk(w.page(binary.NativeEndian.Uint64(entry[8:])))
			continue
		}
		value := span(entry, number(entry, 4)+number(entry, 8), number(entry, 12))
		if number(entry, 0)&bucketFlag == 0 {
			continue
		}
		if root := binary.NativeEndian.Uint64(value); root != 0 {
			w.walk(w.page(root))
		} else {
			w.walk(value[bucketBytes:])
		}
	}
}

func number(data []byte, at int) int { return int(binary.NativeEndian.Uint32(data[at:])) }

// span returns length bytes from start, with no capacity beyond them.
func span(data []byte, start, length int) []byte { return data[start : start+length : start+length] }
