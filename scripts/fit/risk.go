package main

// The model of risk is a Poisson regression: the risk of a block is e to the power of the weighted sum of its features.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dsh-jev-sidecar/internal/replay"
	"dsh-jev-sidecar/ledger"
	"dsh-jev-sidecar/prune"
)

// history is a folder of dsh's session logs, all of work on one repository.
type history struct {
	logs     []string
	readings []reading
}

// fitRisk returns the text of risk.json. Each path is the history of one project.
func fitRisk(paths []string) (string, error) {
	projects := make([]history, len(paths))
	for i, path := range paths {
		logs, err := replay.Find([]string{path})
		if err != nil {
			return "", err
		}
		for _, log := range logs.Paths {
			readings, err := readingsIn(log)
			if err != nil {
				return "", err
			}
			projects[i] = history{logs.Paths, append(projects[i].readings, readings...)}
		}
	}
	if *folds > 0 {
		return validateRisk(projects, *folds)
	}
	data, err := json.Marshal(regressRisk(readingsOf(projects)), json.Deterministic(true), jsontext.WithIndent("  "))
	return string(data) + "\n", err
}

func readingsOf(projects []history) (readings []reading) {
	for _, p := range projects {
		readings = append(readings, p.readings...)
	}
	return readings
}

// riskRows returns the features of each block that could be hidden, and how much of a use it had. A cut is spoilt by its
// first miss, so the many blocks of a file that was much used count for less than the one block of a file that hardly was.
func riskRows(readings []reading, names []string) (columns [][]float64, uses []float64) {
	const crowding = 0.7
	columns = make([][]float64, len(names))
	for _, r := range readings {
		count := 0.0
		for _, used := range r.used {
			if used {
				count++
			}
		}
		for b, text := range r.hideable {
			if text == "" {
				continue
			}
			for f, name := range names {
				columns[f] = append(columns[f], r.features[name][b])
			}
			if uses = append(uses, 0); r.used[b] {
				uses[len(uses)-1] = math.Pow(count, -crowding)
			}
		}
	}
	return columns, uses
}

// regressRisk takes a Newton step in one weight at a time. That settles quickly once the features are centred.
func regressRisk(readings []reading) prune.RiskWeights {
	const rounds, penalty, longestStep = 100, 30, 1
	names := slices.Sorted(maps.Keys(readings[0].features))
	columns, uses := riskRows(readings, names)
	weights, means, variances := make([]float64, len(names)), make([]float64, len(names)), make([]float64, len(names))
	for f, column := range columns {
		if names[f] != "bias" {
			means[f], variances[f] = centre(column)
		}
	}
	risks := slices.Repeat([]float64{1}, len(uses))
	for range rounds {
		for f, column := range columns {
			slope, curvature := penalty*variances[f]*weights[f], penalty*variances[f]+1e-9
			for i, value := range column {
				slope, curvature = slope+(risks[i]-uses[i])*value, curvature+risks[i]*value*value
			}
			step := max(-longestStep, min(-slope/curvature, longestStep))
			weights[f] += step
			for i, value := range column {
				risks[i] *= math.Exp(step * value)
			}
		}
	}
	byName := prune.RiskWeights{}
	for f, name := range names {
		byName[name] += weights[f]
		byName["bias"] -= weights[f] * means[f]
	}
	for name, weight := range byName {
		byName[name] = math.Round(weight*1000)/1000 + 0 // Adding zero turns -0 into 0.
	}
	return byName
}

// centre subtracts their mean from the values.
func centre(values []float64) (mean, variance float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	for i := range values {
		values[i] -= mean
		variance += values[i] * values[i] / float64(len(values))
	}
	return mean, variance
}

// validateRisk replays each project with weights that never saw it, at the shipped allowance of risk and at some multiples of it.
func validateRisk(projects []history, folds int) (string, error) {
	multiples := []float64{0.75, 1, 1.25, 1.5, 2, 3}
	rows := make([]struct{ cuts, missed, saved, tokens int }, len(multiples))
	for fold := range min(folds, len(projects)) {
		var rest []history
		var logs []string
		for i, p := range projects {
			if i%folds == fold {
				logs = append(logs, p.logs...)
			} else {
				rest = append(rest, p)
			}
		}
		weights := regressRisk(readingsOf(rest))
		for i, multiple := range multiples {
			scaled := maps.Clone(weights)
			scaled["bias"] -= math.Log(multiple)
			summary, err := replayWith(prune.WayWith(scaled), logs...)
			if err != nil {
				return "", err
			}
			row := &rows[i]
			row.cuts, row.missed = row.cuts+summary.MissedCuts.Of, row.missed+summary.MissedCuts.Count
			row.saved, row.tokens = row.saved+summary.Saving.StockTokens-summary.Saving.ShownTokens, row.tokens+summary.Tokens
		}
	}
	table := []string{"allowance\tcuts\tmissed\t% missed\t% of result tokens removed\n"}
	for i, row := range rows {
		table = append(table, fmt.Sprintf("×%v\t%d\t%d\t%.1f\t%.2f\n",
			multiples[i], row.cuts, row.missed, 100*ledger.NewRate(row.missed, row.cuts).Share, 100*float64(row.saved)/float64(row.tokens)))
	}
	return strings.Join(table, ""), nil
}
