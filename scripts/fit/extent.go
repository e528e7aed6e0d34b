package main

// The model of a request's extent is a logistic regression. People often ask for a whole text and mention one
// subject in the same breath, so each example is also joined to a pointed one, and keeps its own label.

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/eval/pruneeval"
	"dsh-jev-sidecar/prune"
)

// request is a labelled request. Its kind is its sort of wording, and is empty for one taken from a pruning case.
type request struct {
	text, kind string
	local      bool
	weight     float64
}

// fitExtent returns the text of weights.tsv. The first path is the folder of the examples.
// The others hold pruning cases, whose requests count as pointed.
func fitExtent(paths []string) (string, error) {
	const caseWeight = 0.15
	var requests []request
	for _, label := range []string{"local", "whole"} {
		data, err := os.ReadFile(filepath.Join(paths[0], label+".txt"))
		if err != nil {
			return "", err
		}
		requests = append(requests, parseRequests(string(data), label == "local")...)
	}
	cases, err := pruneeval.Load(paths[1:])
	if err != nil {
		return "", err
	}
	for _, c := range cases {
		requests = append(requests, request{text: c.Request, local: true, weight: caseWeight})
		// The first line of a long request is also weighed alone, in case it is an ask beside a paste.
		if title, _, long := strings.Cut(c.Request, "\n"); long {
			requests = append(requests, request{text: title, local: true, weight: caseWeight / 2})
		}
	}
	if *folds > 0 {
		return validateExtent(requests, *folds), nil
	}
	const minWeight = 0.04
	var lines []string
	for feature, weight := range regressExtent(requests) {
		if math.Abs(weight) >= minWeight {
			lines = append(lines, fmt.Sprintf("%s\t%.2f\n", feature, weight))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}

func parseRequests(file string, local bool) (requests []request) {
	kind := ""
	for line := range strings.SplitSeq(file, "\n") {
		if name, ok := strings.CutPrefix(line, "@ "); ok {
			kind = name
		} else if line != "" && line[0] != '#' {
			requests = append(requests, request{line, kind, local, 1})
		}
	}
	return requests
}

// withAsides adds, for each example, a copy that is joined to a pointed one.
func withAsides(requests []request) []request {
	const weight = 0.5
	random := rand.New(rand.NewPCG(1, 1))
	pointed := slices.DeleteFunc(slices.Clone(requests), func(r request) bool { return !r.local || r.kind == "" })
	all := slices.Clone(requests)
	for _, r := range requests {
		// A vague request is no longer vague once something pointed is said beside it.
		if r.kind != "" && r.kind != "vague" {
			parts, first := []string{r.text, pointed[random.IntN(len(pointed))].text}, random.IntN(2)
			all = append(all, request{parts[first] + "\n" + parts[1-first], r.kind, r.local, weight})
		}
	}
	return all
}

// regressExtent returns the weight of each feature that at least two examples have.
func regressExtent(requests []request) map[string]float64 {
	const steps, rate, floor, minExamples = 200, 0.1, 0.01, 2
	counts := map[string]int{}
	for _, r := range requests {
		for _, feature := range prune.RequestFeatures(r.text) {
			if r.kind != "" || feature[0] == '(' {
				counts[feature]++
			}
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n < minExamples })
	names := slices.Sorted(maps.Keys(counts))
	requests = withAsides(requests)
	rows := make([][]int, len(requests))
	for i, r := range requests {
		for _, feature := range prune.RequestFeatures(r.text) {
			if f, ok := slices.BinarySearch(names, feature); ok {
				rows[i] = append(rows[i], f)
			}
		}
	}
	weights, slopes, memory := make([]float64, len(names)), make([]float64, len(names)), make([]adam, len(names))
	for step := range steps {
		for f, weight := range weights {
			slopes[f] = extentPenalty(names[f]) * weight
		}
		for i, r := range requests {
			odds := 0.0
			for _, f := range rows[i] {
				odds += weights[f]
			}
			miss := 1 / (1 + math.Exp(-odds))
			if r.local {
				miss--
			}
			for _, f := range rows[i] {
				slopes[f] += r.weight * miss
			}
		}
		for f, slope := range slopes {
			weights[f] -= float64(memory[f].step(slope, rate*(1-float64(step)/steps), floor))
		}
	}
	byName := map[string]float64{}
	for f, name := range names {
		byName[name] = weights[f]
	}
	return byName
}

// extentPenalty pulls words toward zero harder than concepts, since it is concepts that carry over to other wordings.
func extentPenalty(feature string) float64 {
	if feature[0] == '(' || feature[0] == '@' && !strings.Contains(feature, " ") {
		return 0.15
	}
	return 1
}

// validateExtent scores each example twice: by a model that never saw it, and by one that saw nothing of its kind.
func validateExtent(requests []request, folds int) string {
	total, unseen, unseenKind := map[string]int{}, map[string]int{}, map[string]int{}
	score := func(right map[string]int, heldOut func(i int) bool) {
		var rest []request
		for i, r := range requests {
			if r.kind == "" || !heldOut(i) {
				rest = append(rest, r)
			}
		}
		weights := regressExtent(rest)
		for i, r := range requests {
			if r.kind == "" || !heldOut(i) {
				continue
			}
			odds := 0.0
			for _, feature := range prune.RequestFeatures(r.text) {
				odds += weights[feature]
			}
			if odds > 0 == r.local {
				right[r.kind]++
			}
		}
	}
	var kinds []string
	for _, r := range requests {
		if total[r.kind]++; total[r.kind] == 1 && r.kind != "" {
			kinds = append(kinds, r.kind)
		}
	}
	for fold := range folds {
		score(unseen, func(i int) bool { return i%folds == fold })
	}
	table := []string{"kind\texamples\tright when held out\tright when its kind is held out\n"}
	for _, kind := range kinds {
		score(unseenKind, func(i int) bool { return requests[i].kind == kind })
		table = append(table, fmt.Sprintf("%s\t%d\t%d\t%d\n", kind, total[kind], unseen[kind], unseenKind[kind]))
	}
	return strings.Join(table, "")
}
