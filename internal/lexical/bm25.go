package lexical

import (
	"math"
)

// Query holds the weight of each term that is searched for.
type Query map[Term]float64

// NewQuery weighs terms by the square root of how often they occur, so that a
// pasted log does not drown the question. A Pair counts for half.
func NewQuery(terms []Term) Query {
	query := Query{}
	for _, term := range terms {
		query[term]++
	}
	for term, count := range query {
		query[term] = math.Sqrt(count)
		if term.Kind() == Pair {
			query[term] /= 2
		}
	}
	return query
}

// Document holds the terms of a text that is searched. The zero value is empty.
type Document struct {
	// Length is how many terms were added, repeats included.
	Length int
	// counts are in order of first use, and places says where each term is among them.
	counts []termCount
	places map[Term]int
}

type termCount struct {
	term   Term
	weight float64
}

// NewDocument returns a document in which every use of a term counts as 1.
func NewDocument(terms []Term) (d Document) {
	for _, term := range terms {
		d.Add(term, 1)
	}
	return d
}

// Add adds one use of a term, which counts as weight.
func (d *Document) Add(term Term, weight float64) {
	if d.places == nil {
		d.places = map[Term]int{}
	}
	place, known := d.places[term]
	if !known {
		place = len(d.counts)
		d.places[term], d.counts = place, append(d.counts, termCount{term: term})
	}
	d.counts[place].weight += weight
	d.Length++
}

// Has reports whether the document uses a term.
func (d *Document) Has(term Term) bool {
	_, has := d.places[term]
	return has
}

// BM25 scores each document. It also returns how many of them have each term of the query, which is what makes a term rare.
func BM25(query Query, documents []Document) (scores []float64, documentsWith map[Term]int) {
	shared, meanLength := make([][]termCount, len(documents)), 0.0
	scores, documentsWith = make([]float64, len(documents)), map[Term]int{}
	// Most terms of a document are not in the query, and a table of low bits says so faster than a map.
	const slots = 1 << 12
	var mayHold [slots]bool
	for term := range query {
		mayHold[term%slots] = true
	}
	for i, document := range documents {
		meanLength += float64(document.Length) / float64(len(documents))
		for _, count := range document.counts {
			if mayHold[count.term%slots] && query[count.term] > 0 {
				shared[i] = append(shared[i], count)
				documentsWith[count.term]++
			}
		}
	}
	for i, document := range documents {
		for _, count := range shared[i] {
			rarity := Rarity(documentsWith[count.term], len(documents))
			scores[i] += query[count.term] * rarity * Saturate(count.weight, float64(document.Length)/meanLength)
		}
	}
	return scores, documentsWith
}

// Rarity is BM25's weight for a term that occurs in n of total documents.
func Rarity(n, total int) float64 {
	return math.Log(1 + (float64(total-n)+0.5)/(float64(n)+0.5))
}

// Saturate is BM25's worth of count occurrences in a document whose length is
// given as a multiple of the mean.
func Saturate(count, length float64) float64 {
	const k1, b = 1.2, 0.75
	return count * (k1 + 1) / (count + k1*(1-b+b*length))
}
