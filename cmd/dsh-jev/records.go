package main

import (
	"fmt"
	"runtime/debug"

	"dsh-jev-sidecar/internal/textfile"
)

// eachRecord serves --jsonl: it handles each line of the file that args name, or of standard input.
func eachRecord[T any](a *app, args []string, handle func(T) error) error {
	a.json = true
	bar := progress(-1, "cases")
	defer bar.Close()
	number := 0
	for record, err := range textfile.Records[T](append(args, "-")[0]) {
		if err != nil {
			return err
		}
		number++
		if err := handle(record); err != nil {
			return fmt.Errorf("case %d: %w", number, err)
		}
		_ = bar.Add(1) // A bar that cannot be drawn is no reason to stop.
	}
	return nil
}

// readSoleText reads the one text that this process is for. If it is small, the process ends before collecting garbage could pay.
func readSoleText(name string) (string, error) {
	text, err := textfile.Read(name)
	if len(text) < 256<<10 {
		debug.SetGCPercent(800)
	}
	return text, err
}
