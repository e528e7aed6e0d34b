package cue

// The model's features are the words of a clause, its pairs of neighbouring words, its concepts,
// and each two concepts that follow one another in a sentence, either near or far.

// Distances, in the units of token.position.
const (
	nearReach  = 3 * wordWidth
	farReach   = 12 * wordWidth
	longClause = 12 * wordWidth // After this, any punctuation ends a clause.
	maxClause  = 30 * wordWidth
)

// clause is a sentence, or a part of one that is long or spans lines.
type clause struct {
	features    []feature
	first, last token
}

// sighting is one use of a concept, with the position at which it ends.
type sighting struct {
	concept concept
	end     int32
}

// clauseReader collects the features of a text.
type clauseReader struct {
	*model
	features []feature
	// recent holds the concepts of this sentence that are still within reach.
	recent []sighting
}

// clauses cuts tokens into clauses.
func (m *model) clauses(tokens []token) []clause {
	clauses := make([]clause, 0, len(tokens)/6)
	r := clauseReader{model: m, features: make([]feature, 0, 4*len(tokens))}
	first, from := 0, 0
	for i, t := range tokens {
		if i > 0 && endsClause(t, t.position-tokens[first].position) {
			clauses = append(clauses, clause{r.features[from:], tokens[first], tokens[i-1]})
			first, from = i, len(r.features)
		}
		if t.marks&startsClause != 0 {
			r.readPunctuation(t)
		}
		if t.word != 0 {
			r.readWord(tokens[i:])
		}
	}
	return clauses
}

// endsClause reports whether a clause of this width ends before next.
func endsClause(next token, width int32) bool {
	return next.marks&(afterStop|afterBreak) != 0 || width > longClause && next.marks&startsClause != 0 || width > maxClause
}

func (r *clauseReader) readPunctuation(t token) {
	if t.marks&afterStop != 0 {
		r.recent = r.recent[:0]
	}
	for c, mask := range punctuation {
		if t.marks&mask != 0 {
			// The mark ends early, so that it counts as near only to the words on either side of it.
			r.sight(concept(c), t.position-1, t.position-nearReach+wordWidth-1)
		}
	}
}

func (r *clauseReader) readWord(tokens []token) {
	t, e := tokens[0], &r.entries[tokens[0].word]
	if t.marks&hidden != 0 {
		r.add(alone(isHidden))
	}
	if t.marks&quoted != 0 {
		r.add(alone(isQuoted))
	}
	for _, p := range e.phrases {
		if rest := r.rest(p.phrase); follows(tokens, rest) {
			r.sight(p.concept, t.position, tokens[len(rest)].position)
		}
	}
	if e.feature != 0 {
		r.add(e.feature)
	}
	for _, b := range e.next {
		if b.second == tokens[1].word {
			r.add(b.feature)
		}
	}
}

// sight adds a concept, and its pairs with those before it. Punctuation forms only near pairs.
func (r *clauseReader) sight(c concept, start, end int32) {
	r.add(alone(c))
	kept := r.recent[:0]
	for _, before := range r.recent {
		gap := start - before.end
		if gap > 0 && gap <= nearReach {
			r.add(pair(firstNear, before.concept, c))
		}
		if gap > farReach || gap > nearReach && before.concept < firstListed {
			continue
		}
		if gap > 0 && before.concept >= firstListed && c >= firstListed {
			r.add(pair(firstFar, before.concept, c))
		}
		kept = append(kept, before)
	}
	kept = append(kept, sighting{c, end})
	r.recent = kept
}

func (r *clauseReader) add(f feature) { r.features = append(r.features, f) }
