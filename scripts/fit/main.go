// Command fit makes the weights that the program embeds, and prints them. From the repository's root:
//
//	go run ./scripts/fit ranker [-mined FOLDER] CASES...  the pruner's ranker
//	go run ./scripts/fit logs CASES...                    the ranker of logs
//	go run ./scripts/fit extent EXAMPLES CASES...         the model of a request's extent
//	go run ./scripts/fit risk FOLDERS...                  the risk of hiding code in mid-work
//	go run ./scripts/fit screen EXAMPLES PAGES...         the embedded screen's model
//
// The fits are deterministic: the same cases give the same weights. README.md has the recipes and the data.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
)

func main() {
	log.SetFlags(0)
	fitters := map[string]func(paths []string) (string, error){
		"ranker": fitRanker, "logs": fitLogs, "extent": fitExtent, "risk": fitRisk, "screen": fitScreen,
	}
	if len(os.Args) < 3 || fitters[os.Args[1]] == nil {
		log.Fatal("usage: fit ranker [-mined FOLDER] [-folds N] CASES... | fit logs [-folds N] CASES... |" +
			" fit extent [-folds N] EXAMPLES CASES... | fit risk [-folds N] FOLDERS... | fit screen EXAMPLES PAGES...")
	}
	_ = flag.CommandLine.Parse(os.Args[2:]) // It exits on an error.
	output, err := fitters[os.Args[1]](flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(output)
}

// How much of its running means Adam keeps from one step to the next.
const meanDecay, squareDecay = 0.9, 0.99

// adam is what the Adam optimiser remembers of one weight: running means of its slope and of the slope's square.
type adam struct{ mean, square float64 }

// step takes in the slope of the loss and returns what to subtract from the weight.
// The floor slows the steps of a weight whose slopes are all tiny.
func (a *adam) step(slope, rate, floor float64) float32 {
	a.mean += (1 - meanDecay) * (slope - a.mean)
	a.square += (1 - squareDecay) * (slope*slope - a.square)
	return float32(rate * a.mean / (math.Sqrt(a.square) + floor))
}
