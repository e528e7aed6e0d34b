package conversation

import (
	"context"
	"fmt"
	"strings"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/shorten"
	"dsh-jev-sidecar/internal/toolcall"
)

// Rehearse prunes and screens a made-up file on this machine, and keeps nothing of it. Weights, rules and patterns load on their first
// use, so that a short command pays only for its own. A host that stays calls this while it has nothing to do, and no result waits for them.
func Rehearse(ctx context.Context) {
	const lines = 400
	var text strings.Builder
	text.WriteString("<path>/tides.go</path>\n<type>file</type>\n<content>\n")
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&text, "%d: func tide%d() int { return highWater(%d) }\n", n, n, n)
	}
	fmt.Fprintf(&text, "\n(End of file - total %d lines)\n</content>", lines)

	host := Host{Settings: config.Defaults(), Recovery: shorten.WithRead}
	host.Settings.Backend = config.Local
	result := Result{Call: toolcall.New("read", toolcall.Arguments{FilePath: "/tides.go"}), Text: text.String()}
	PruneOne(ctx, host, "Why does tide70 return the wrong time?", result)
	ScreenOne(ctx, host, result)
}
