package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coregx/ahocorasick"
)

//go:generate go run dsh-jev-sidecar/scripts/secretrules

// rule is a secret's shape. Its pattern is compiled on first use and runs only
// around a keyword, since one regexp over a whole result costs milliseconds.
type rule struct {
	kind string
	// keywords are in lower case, separated by "|".
	keywords string
	// pattern matches the secret as its first group that is not empty, or as a whole.
	pattern string
}

// lineRules read the line around their keyword, where vendorRules read one word.
var lineRules = []rule{
	{kind: "url-password", keywords: "://", pattern: `://[^\s:/@"'<>]*:([^\s/"'<>]+)@[\w\[$%{]`},
	{kind: "url-password", keywords: "://", pattern: `://[^\s:/@"'<>]+:(\d*[^\s\d/"'<>?#][^\s@"'<>]*)@[\w.-]+`},
	{kind: "url-password", keywords: "://", pattern: `://([\w-]{20,}):?@`},
	{kind: "url-password", keywords: "@tcp(|@unix(", pattern: `\w:([^\s"']+)@(?:tcp|unix)\(`},
	{kind: "authorization", keywords: "authorization",
		pattern: `(?i)authorization\W{1,6}(?:bearer|basic|token|bot|api-?key|key|ssws) +([\w.~+/=:|#!@-]{6,})`},
	{kind: "bearer", keywords: "bearer ",
		pattern: `(?i)\bbearer +([\w.~+/=-]*\d[\w.~+/=-]{7,}|[\w.~+/=-]{7,}\d[\w.~+/=-]*|[\w.~+/=-]{20,})`},
	{kind: "cookie", keywords: "cookie:", pattern: `(?i)\bcookie: *([\w.-]+=[^\r\n"']{8,})`},
	{kind: "password", keywords: "curl ", pattern: `\s(?:-u|--user|--proxy-user)[ =]?["']?[^\s:"']*:([^\s"']+)`},
	{kind: "password", keywords: "mysql|mariadb", pattern: `\b(?:mysql|mariadb)\w*(?: .*?)? -p["']?([^\s"']+)`},
	{kind: "password", keywords: "sshpass|docker login|redis-cli",
		pattern: `(?:(?:sshpass|docker login)(?: .*?)? -p|redis-cli(?: .*?)? -a) *["']?([^\s"']+)`},
	{kind: "password", keywords: "identified |password '",
		pattern: `(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login) password) +["']([^"']+)`},
	{kind: "password", keywords: "login ", pattern: `\bmachine \S+ +login \S+ +password (\S+)`},
	{kind: "password", keywords: "auth=|auth(|login(|connection(|credential(|credentials(|authenticate(",
		pattern: `(?i)(?:auth=?|login|getconnection|credentials?|authenticate)\((?:[^(),]+,)?\s*["'][^"']+["'],\s*["']([^"']{4,})["']\s*\)`},
	{kind: "password", keywords: "--password-stdin|-asplaintext",
		pattern: `(?i)(?:echo(?: -n)?|convertto-securestring(?: -string)?) +["']?([^\s"'|]+)`},
	{kind: "password", keywords: "chpasswd|net user ",
		pattern: `\w:([^\s"']+)["']? *\| *(?:sudo )?chpasswd|\bnet user \S+ ([^\s/*]\S*)`},
	{kind: "url-password", keywords: "jdbc:oracle", pattern: `jdbc:oracle:\w+:\w+/(\S+)@`},
	{kind: "password", keywords: "sqlplus|sqlldr|expdp|impdp|rman |userid=",
		pattern: `(?i)\b(?:(?:sqlplus|sqlldr|expdp|impdp|rman)(?: +(?:-\w+|target))* +|userid=)["']?\w+/(?:"([^"]+)"|([^\s/"'@]+))`},
	{kind: "password", keywords: "conn |connect |connect(",
		pattern: `(?i)\b(?:conn|connect)[ (]["']?\w+/(?:"([^"]+)"|([^\s/"'@]+))(?:@| as sys)`},
	{kind: "password-hash", keywords: "$2a$|$2b$|$2y$|$1$|$5$|$6$|$y$|$apr1$|$argon2",
		pattern: `\$(?:2[aby]|[156y]|apr1|argon2\w+)\$[\w./$=,+]{20,}`},
	{kind: "jwt", keywords: "eyj", pattern: `eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*)+`},
	{kind: "api-key", keywords: "sk-",
		pattern: `(?:^|[^A-Za-z0-9]|\\[nt])(sk-(?:(?:[\w-]*-)?\w{16}|[\w-]*\d[\w-]{12}|[\w-]{12,}\d)[\w-]*)`},
	// The best-known prefixes count at any length, since a long line may have been cut inside the key.
	{kind: "token", keywords: "ghp_|gho_|ghs_|github_pat_|glpat-|xox|akia",
		pattern: `\b(?:(?:gh[pos]_|github_pat_|glpat-|xox[a-z]-)[\w-]{12,}|AKIA[A-Z0-9]{12,})`},
}

// looseRules are lineRules whose shapes other things have too, so the value must also look like a password.
var looseRules = []rule{
	{kind: "password", keywords: " -p | -w | -u ", pattern: ` -(?:[pPw] +|U +[^\s%]+%)["']?([^\s"']+)`},
	{kind: "password", keywords: `root",|root',|admin",|admin',`, pattern: `(?:root|admin)["'], *["']([^"']+)["']`},
	{kind: "password", keywords: " is the pass| is my pass| as the pass|的密码",
		pattern: `["'\x60]?([!-~]+?)["'\x60]? *(?:(?:is|as) (?:the|my) pass|是\p{Han}{0,8}密码)`},
}

// readers find what no pattern can. They are in login.go.
var readers = []compiledRule{
	{rule: rule{keywords: "connect|dial|login|logon|signin|sign_in|auth|credential|_bind|pdo(|mysqli(|sequelize(|ftp(|sign(|begin("}, read: findInCall},
	{rule: rule{keywords: "into "}, read: findInInsert},
	{rule: rule{keywords: "copy "}, read: findInCopy},
	{rule: rule{keywords: "@"}, read: findBeforeHost},
	{rule: rule{keywords: "log in|login |sign in|add_user |connect to|auth |creds |sudo -s |crypt.|登录|登陆|账号"}, read: findNearLogin},
}

// keywordIndex maps keywords to what should run where they are found.
type keywordIndex struct {
	keywords *ahocorasick.Automaton
	// The keywords of labels come first, and labels says how many they are.
	labels int
	// rulesOf holds, for each keyword, its indexes in rules.
	rulesOf [][]int
	rules   []compiledRule
}

type compiledRule struct {
	rule
	regexp func() *regexp.Regexp
	// byLine is set for a rule of lineRules or looseRules, and loose for the latter.
	byLine, loose bool
	// read takes the place of a pattern.
	read func(text string, at int) (found []span, done int)
}

var loadKeywordIndex = sync.OnceValue(func() *keywordIndex {
	keywords := strings.Fields(labelKeywords)
	c := &keywordIndex{labels: len(keywords), rulesOf: make([][]int, len(keywords))}
	for i, r := range slices.Concat(vendorRules, lineRules, looseRules) {
		compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.pattern) })
		c.rules = append(c.rules, compiledRule{rule: r, regexp: compile, byLine: i >= len(vendorRules), loose: i >= len(vendorRules)+len(lineRules)})
	}
	c.rules = append(c.rules, readers...)
	for i, r := range c.rules {
		for keyword := range strings.SplitSeq(r.keywords, "|") {
			if !slices.Contains(keywords, keyword) {
				keywords, c.rulesOf = append(keywords, keyword), append(c.rulesOf, nil)
			}
			id := slices.Index(keywords, keyword)
			c.rulesOf[id] = append(c.rulesOf[id], i)
		}
	}
	var err error
	if c.keywords, err = ahocorasick.NewBuilder().AddStrings(keywords).Build(); err != nil {
		panic("redact: the keywords are unusable: " + err.Error())
	}
	return c
})

// findByKeyword runs each rule around its keywords, and looks for each label's value.
func findByKeyword(text string) []span {
	const shortestVendorKey = 16
	c := loadKeywordIndex()
	var vendors, shaped, labelled []span
	var word span
	// These hold how far each rule, and the search for labels, has read. A keyword before that has nothing new to show.
	ruleDone, labelDone := map[int]int{}, 0
	for _, hit := range c.keywords.FindAllOverlapping(lowerASCII(text)) {
		if hit.PatternID < c.labels && hit.Start >= labelDone {
			var found []span
			found, labelDone = findLabelled(text, hit.Start, hit.End)
			labelled = append(labelled, found...)
		}
		for _, i := range c.rulesOf[hit.PatternID] {
			switch r := &c.rules[i]; {
			case hit.Start < ruleDone[i]:
			case r.read != nil:
				var found []span
				found, ruleDone[i] = r.read(text, hit.Start)
				shaped = append(shaped, found...)
			case r.byLine:
				var line span
				line, ruleDone[i] = lineAround(text, hit.Start)
				shaped = append(shaped, r.find(text, line)...)
			default:
				if hit.End > word.end {
					word = span{start: skipBack(text, hit.Start, isInWord), end: skip(text, hit.End, isInWord)}
				}
				if ruleDone[i] = word.end; word.end-word.start >= shortestVendorKey {
					vendors = append(vendors, r.find(text, word)...)
				}
			}
		}
	}
	return slices.Concat(vendors, shaped, labelled)
}

// lineAround returns the line at i, or the nearby part of a very long one. A later keyword
// that starts before covered has enough of its own surroundings in that part, and needs no second look.
func lineAround(text string, i int) (line span, covered int) {
	const before, after = 256, 1024
	from := max(0, i-before)
	line.start = from + skipBack(text[from:], i-from, isInLine)
	if line.end = skip(text[:min(len(text), i+2*after)], i, isInLine); line.end < i+2*after {
		return line, line.end
	}
	line.end = skip(text, line.end, isInWord)
	return line, line.end - after
}

func (r *compiledRule) find(text string, window span) []span {
	var spans []span
	for _, groups := range r.regexp().FindAllStringSubmatchIndex(text[window.start:window.end], -1) {
		start, end := groups[0], groups[1]
		if i := slices.IndexFunc(groups[2:], func(at int) bool { return at >= 0 }); i >= 0 {
			start, end = groups[2+i], groups[3+i]
		}
		start, end = start+window.start, end+window.start
		if value := text[start:end]; isPlaceholder(value) || r.loose && !isChosenWord(value) {
			continue
		}
		if !r.byLine {
			end = skip(text, end, isInName) // Vendors lengthen their keys.
		}
		spans = append(spans, span{start, end, r.kind})
	}
	return spans
}
