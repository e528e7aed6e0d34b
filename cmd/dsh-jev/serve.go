package main

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"dsh-jev-sidecar/hooks"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/store"
)

func serveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Be the plugin's sidecar: JSON-RPC on standard input and output",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			// The end of input is the one way to stop, so the ledger is always written.
			// Ctrl-C reaches us with dsh, which still has things to say.
			signal.Ignore(syscall.SIGPIPE, os.Interrupt)
			// A long conversation is most of the heap, and it stays, so the usual doubling between collections would be waste.
			// The ballast spares a small heap constant collections. It is never touched, and so takes up no memory.
			debug.SetGCPercent(20)
			defer runtime.KeepAlive(make([]byte, 24<<20))
			level, err := zerolog.ParseLevel(os.Getenv("DSH_JEV_LOG"))
			if err != nil || level == zerolog.NoLevel {
				level = zerolog.WarnLevel
			}
			log := zerolog.New(os.Stderr).Level(level).With().Timestamp().Logger()
			hooks.Serve(os.Stdin, os.Stdout, a.settings, a.ledger(), store.Store(config.StorageDir()), log)
		},
	}
}
