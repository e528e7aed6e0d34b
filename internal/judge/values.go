package judge

import (
	"context"
	"slices"
	"time"

	"dsh-jev-sidecar/internal/toolcall"
)

// This file has a client wait until the values of its workspace's credential files are known, and so masked.
// Each client has the folders looked at once, when it first masks, which is after its text came to be.

// In adds the folders whose credential files the client must know, and returns it. Call it before any masking.
func (c *Client) In(roots ...string) *Client {
	for _, root := range roots {
		if root != "" && !slices.Contains(c.roots, root) {
			c.roots = append(c.roots, root)
		}
	}
	return c
}

// Notice learns from the calls, and starts a look at the folders. Nobody waits for that look: it is for a
// file that may be gone by the next judgment, and leaves that judgment less to do. A client that cannot send does nothing.
func (c *Client) Notice(workspace string, calls ...toolcall.Call) {
	if c.In(workspace).Learn(workspace, calls...); c.Ready() == nil {
		c.pool.credentials.Look(c.roots)
	}
}

// Learn takes what the calls reveal of credential files. A client that is about to
// mask needs no more: it has the folders looked at itself, and would wait for an earlier look too.
func (c *Client) Learn(workspace string, calls ...toolcall.Call) {
	if c.Ready() != nil {
		return
	}
	for _, call := range calls {
		c.pool.credentials.Learn(call, workspace)
	}
}

// awaitValues returns why nothing may be sent, if the values are not known in time.
func (c *Client) awaitValues(ctx context.Context, patience time.Duration) error {
	if c.unusable != nil || len(c.roots) == 0 {
		return c.unusable
	}
	c.startLook.Do(func() { c.looked = c.pool.credentials.Look(c.roots) })
	select {
	case <-c.looked:
	case <-time.After(patience):
		// A text that was masked without them may since have been cut within one, so this client is of no further use.
		c.tooLate.Store(true)
	case <-ctx.Done():
		return AsError(ctx.Err())
	}
	switch {
	case c.tooLate.Load():
		return Errorf(Timeout, "the workspace's credential files were not read in time, so nothing was sent")
	case !c.pool.credentials.Complete():
		return Errorf(InvalidInput, "not all the values of the credential files could be learnt, so nothing is sent")
	}
	return nil
}
