package rank

import (
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dsh-jev-sidecar/internal/lexical"
	"dsh-jev-sidecar/prune/internal/segment"
)

// part is a part of the request. Blocks are scored for all but the story on their own, and the network learns what each is worth.
type part int

const (
	everything part = iota
	title           // The request's first line.
	names           // What the request writes as code: identifiers, calls, and quotations in backticks.
	phrases         // Pairs of neighbouring words.
	story           // What the request says in sentences, without its code, logs and template.
	opening         // The story again, with each line counting for less than the one before.
	parts
)

// weights says how much one term counts in each part.
type weights [parts]float32

const (
	maxRequestBytes, maxHintBytes = 16_000, 2000
	// fragmentWeight is for pairs and single characters, which say again what the words say.
	fragmentWeight = 0.6
	// chatterWeight is for the words that requests use whatever they are about.
	chatterWeight = 0.25
	// hintWeight is for what the assistant said, as against what the user asked.
	hintWeight = 0.5
	// similarWeight is for a word of the text that only resembles one of the request.
	similarWeight = 0.4
)

const chatter = `actual actually add added after all allow already always another anything because before behavior behaviour
	better bug case cause change changed check close closes code commit correct correctly could current currently describe
	description doesn don didn isn won environment etc even example expect expected fail failed feature fix fixed following get
	github happen help however idea improve incorrect instead issue know last like line look make many maybe might more most
	much need new no not now one only other output possible pr problem properly provide really recent related report reproduce
	request result right run same see seem seems since solution something step still support sure test thank thanks thing think
	traceback try two update use used using version want way well while without work works wrong`

const chineseChatter = " 修复 修正 问题 优化 解决 支持 增加 添加 修改 导致 情况 时候 如何 怎么 怎样 为什么 多少 可以 是否 一个 哪些 使用 进行 没有 "

// query is a request as weighted terms.
type query struct {
	*index
	weights map[lexical.Term]*weights
	// cited holds the numbers of this file's lines that the request cites.
	cited []int
	// quoted holds the request's own lines, which may be copied from the text.
	quoted map[string]bool
	// aboutDocs and aboutTests say that the request concerns what is otherwise seldom needed.
	aboutDocs, aboutTests bool
}

// raise lifts a term's weight in one part to at least this much.
func (q *query) raise(term lexical.Term, part part, weight float32) {
	if q.weights[term] == nil {
		q.weights[term] = &weights{}
	}
	q.weights[term][part] = max(q.weights[term][part], weight)
}

// weight returns what a term counts for in one part, which is zero if the request lacks it.
func (q *query) weight(term lexical.Term, part part) float32 {
	if weights := q.weights[term]; weights != nil {
		return weights[part]
	}
	return 0
}

func newQuery(x *index, request Request) *query {
	q := &query{index: x, weights: map[lexical.Term]*weights{}, quoted: map[string]bool{}}
	task := request.Task
	if len(task) > maxRequestBytes {
		task = task[:maxRequestBytes*3/4] + "\n" + task[len(task)-maxRequestBytes/4:]
	}
	hint := request.Hint[max(0, len(request.Hint)-maxHintBytes):]
	file := path.Base(strings.ReplaceAll(request.Path, `\`, "/"))
	if x.doc.Kind != segment.Hits {
		q.cited = CitedLines(task+"\n"+hint, file)
	}
	task = withoutNoise(task)
	first, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	q.addText(task, everything, 1)
	q.addText(first, title, 1)
	q.addStory(storyOf(task))
	q.addText(hint, everything, hintWeight)
	q.addText(hint, opening, hintWeight)
	q.addNames(task, 1)
	q.addNames(hint, hintWeight)
	for line := range strings.Lines(task) {
		q.quoted[strings.TrimSpace(strings.TrimLeft(line, ">+-|0123456789 \t"))] = true // A trace may number the lines that it shows.
	}
	q.aboutDocs = q.titleHasAny("doc docs docstring documentation comment javadoc readme typo example 文档 注释")
	q.aboutTests = q.titleHasAny("test spec benchmark flaky 测试")

	discounted := x.scanner.Terms(chatter + chineseChatter)
	if x.doc.Kind == segment.Code {
		// The file's own name says that this is the right file, not where in it to look.
		discounted = x.scanner.Append(discounted, file)
	}
	for term := range lexical.NewQuery(discounted) {
		if term.Kind() != lexical.Char {
			q.scale(term, chatterWeight)
		}
	}
	q.addSimilar()
	for term, weights := range q.weights {
		weights[phrases] = weights[everything] * oneIf(term.Kind() == lexical.Pair)
		if term.Kind() == lexical.Pair || term.Kind() == lexical.Char {
			q.scale(term, fragmentWeight)
		}
		weights[everything] += (weights[names] + weights[title]) / 2
	}
	return q
}

// scale multiplies a term's weight in every part but the names, where being written as code is all that counts.
func (q *query) scale(term lexical.Term, factor float32) {
	if weights := q.weights[term]; weights != nil {
		for p := range parts {
			if p != names {
				weights[p] *= factor
			}
		}
	}
}

// addStory adds the lines in which the user describes the matter. A report usually says what is wrong first,
// and its samples and logs are full of words that have nothing to do with it, so those then count for less.
func (q *query) addStory(lines []string) {
	// A line that follows halfBytes of story counts for half in the opening, and the opening ends at maxBytes.
	const halfBytes, maxBytes = 300, 2000
	q.addText(strings.Join(lines, "\n"), story, 1)
	for i, before := 0, 0; i < len(lines) && before < maxBytes; i, before = i+1, before+len(lines[i]) {
		q.addText(lines[i], opening, halfBytes/float32(halfBytes+before))
	}
	for _, weights := range q.weights {
		weights[everything] = 0.35*weights[everything] + 0.3*weights[story] + 0.35*weights[opening]
	}
}

// addText adds a text's terms, and their translations where the result is in the other language.
func (q *query) addText(text string, part part, weight float32) {
	for term, own := range lexical.NewQuery(q.scanner.Terms(text)) {
		q.raise(term, part, weight*float32(math.Sqrt(own)))
	}
	// Code counts as English, whatever language its comments are in.
	prose := q.doc.Kind == segment.Prose
	if !prose || q.chinese < 0.9 {
		q.addEnglish(text, part, weight)
	}
	if prose && q.chinese > 0.5 {
		q.addChinese(text, part, weight/2)
	}
}

// addEnglish adds the English meanings of a text's Chinese words.
func (q *query) addEnglish(text string, part part, weight float32) {
	for _, gloss := range lexical.Glosses(text) {
		each := weight
		if utf8.RuneCountInString(gloss.Chinese) == 1 || strings.Contains(chineseChatter, " "+gloss.Chinese+" ") {
			each /= 3
		}
		meanings := strings.Fields(gloss.English)
		for i, meaning := range meanings {
			// The first meaning is the likeliest, and many meanings make each less so.
			q.raise(q.scanner.Whole(meaning), part, each/float32(math.Pow(float64(len(meanings)*(i+1)), 0.2)))
		}
	}
}

// addChinese adds the Chinese for the words of a text that is in English.
func (q *query) addChinese(text string, part part, weight float32) {
	const maxBytes = 400
	// A request in Chinese has English words only for what the page would leave in English too.
	if text = text[:min(len(text), maxBytes)]; strings.ContainsFunc(text, lexical.IsHan) {
		return
	}
	for _, word := range lexical.Tokens(strings.ToLower(text)) {
		term := q.scanner.Whole(word)
		if term == 0 {
			continue
		}
		for _, spelling := range []string{word, strings.TrimSuffix(word, "s"), q.scanner.Stem(term)} {
			for _, chinese := range lexical.ChineseFor(spelling) {
				terms := q.scanner.Terms(chinese)
				q.raise(terms[len(terms)-1], part, weight)
			}
		}
	}
}

// addNames adds the words that are written as code.
func (q *query) addNames(text string, weight float32) {
	for at, token := range lexical.Tokens(text) {
		before, after := text[:at], text[at+len(token):]
		if token[0] > 'z' || token[0] <= '9' {
			continue
		}
		term := q.scanner.Whole(token)
		if term != 0 && (term.Kind() == lexical.Name || strings.HasPrefix(after, "(") || strings.HasPrefix(after, "=") || token[0] == '_' ||
			strings.HasSuffix(before, ", in ") || at > 0 && strings.ContainsAny(before[at-1:], "`.#'\"")) {
			q.raise(term, names, weight)
		}
	}
}

// addSimilar adds the text's words that abbreviate, extend or end in a word of the request.
func (q *query) addSimilar() {
	const shared = 3
	starts, ends := map[string][]lexical.Term{}, map[string][]lexical.Term{}
	for term := range q.weights {
		if stem := q.scanner.Stem(term); len(stem) >= shared && stem[0] > '9' {
			starts[stem[:shared]] = append(starts[stem[:shared]], term)
			ends[stem[len(stem)-shared:]] = append(ends[stem[len(stem)-shared:]], term)
		}
	}
	for word := range q.words {
		stem := q.scanner.Stem(word)
		if len(stem) < shared || q.weights[word] != nil {
			continue
		}
		for _, candidates := range [][]lexical.Term{starts[stem[:shared]], ends[stem[len(stem)-shared:]]} {
			for _, term := range candidates {
				if resembles(stem, q.scanner.Stem(term), q.doc.Kind != segment.Prose) {
					for _, part := range [...]part{everything, title, opening} {
						q.raise(word, part, similarWeight*q.weights[term][part])
					}
				}
			}
		}
	}
}

// resembles compares a stem of the text with one of the request. Only code abbreviates to three letters.
func resembles(stem, asked string, code bool) bool {
	const long = 5
	short := min(len(stem), len(asked))
	switch {
	case short >= long && stem[:long] == asked[:long]:
		return true
	case short < long-1:
		return code && strings.HasPrefix(asked, stem)
	}
	return strings.HasPrefix(asked, stem) || strings.HasPrefix(stem, asked) ||
		code && (strings.HasSuffix(stem, asked) || strings.HasSuffix(asked, stem))
}

func (q *query) titleHasAny(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool {
		terms := q.scanner.Terms(word)
		return q.weight(terms[len(terms)-1], title) > 0
	})
}
