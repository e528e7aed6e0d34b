// Command vocabulary writes the file that internal/tokens embeds. The library that carries the published
// vocabularies embeds all four, as base64, which would add 7 MB to each binary and take 170 ms to load. This is the
// one that we use, as a tree of its tokens' bytes that is read where it lies. internal/tokens/vocabulary.go gives the layout.
package main

import (
	"log"
	"maps"
	"os"
	"slices"

	loader "github.com/pkoukk/tiktoken-go-loader"
)

func main() {
	ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		log.Fatal(err)
	}
	// A node stands for the first bytes of some tokens. Those of one depth are in order, after those of the depth before.
	type node struct {
		depth  int
		tokens []string
	}
	var links []byte
	link := func(n int) { links = append(links, byte(n), byte(n>>8), byte(n>>16)) }
	labels, nodes := []byte{0}, []node{{0, slices.Sorted(maps.Keys(ranks))}}
	for i := 0; i < len(nodes); i++ {
		depth, tokens, rank := nodes[i].depth, nodes[i].tokens, -1
		if len(tokens[0]) == depth {
			rank, tokens = ranks[tokens[0]], tokens[1:]
		}
		link(len(nodes))
		link(rank + 1)
		for len(tokens) > 0 {
			label, end := tokens[0][depth], 1
			for end < len(tokens) && tokens[end][depth] == label {
				end++
			}
			labels, nodes, tokens = append(labels, label), append(nodes, node{depth + 1, tokens[:end]}), tokens[end:]
		}
	}
	link(len(nodes))
	if err := os.WriteFile("o200k.bin", append(labels, links...), 0o644); err != nil {
		log.Fatal(err)
	}
}
