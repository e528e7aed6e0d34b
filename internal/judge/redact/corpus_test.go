package redact

import (
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gotest.tools/v3/golden"

	"dsh-jev-sidecar/internal/textfile"
)

// kinds are model-written shapes of secrets for which no rule of their own
// exists here. {x32} is 32 characters of an alphabet in shaped.
var kinds = map[string]string{
	"Groq": "gsk_{a52}", "xAI": "xai-{a80}", "Replicate": "r8_{a37}", "Tavily": "tvly-dev-{a32}", "Pinecone": "pcsk_{a6}_{a63}",
	"LangSmith": "lsv2_pt_{x32}_{x10}", "NVIDIA": "nvapi-{u64}", "Fireworks": "fw_{a24}", "Cerebras": "csk-{l48}", "ElevenLabs": "sk_{x48}",
	"Jina": "jina_{x32}{u28}", "Firecrawl": "fc-{x32}", "Voyage": "pa-{u43}", "Mistral": "{a32}", "Together": "{x64}",
	"Zhipu": "{x32}.{a16}", "Volcengine Ark": "{x8}-{x4}-4{x3}-a{x3}-{x12}", "Baidu Qianfan": "bce-v3/ALTAK-{a21}/{x40}",
	"ModelScope":    "ms-{x8}-{x4}-{x4}-{x4}-{x12}",
	"Tencent Cloud": "AKID{a32}", "Alibaba secret": "{a30}", "Huawei Cloud": "{a40}", "WeChat app secret": "{x32}",
	"DingTalk robot": "SEC{x64}",
	"Feishu token":   "t-g{d3}{a4}{B32}", "Qiniu": "{u40}", "Gitee": "{x32}", "ServerChan": "SCT{d6}T{a24}",
	"Supabase": "sbp_{x40}", "Supabase secret": "sb_secret_{u31}", "Neon": "napi_{l64}", "Render": "rnd_{a28}", "Vercel": "{a24}",
	"Netlify": "nfp_{a36}", "Docker Hub": "dckr_pat_{u27}", "Tailscale": "tskey-auth-{a12}CNTRL-{a33}", "CircleCI": "CCIPAT_{a22}_{x40}",
	"Buildkite": "bkua_{x40}", "Figma": "figd_{u40}", "Resend": "re_{a8}_{a24}", "PostHog": "phx_{a43}", "Stripe webhook": "whsec_{a32}",
	"Google OAuth secret": "GOCSPX-{u28}", "Google refresh token": "1//0{u100}", "Discord bot": "MT{a24}.G{u5}.{u38}",
	"Telegram bot":  "{d10}:AA{u33}",
	"Azure storage": "{b86}==", "AWS secret": "{b40}", "WireGuard": "{b43}=", "crates.io": "cio{a32}", "Mailgun": "key-{x32}",
	"TOTP seed": "{B32}", "Django": "django-insecure-{p50}", "Generated password": "{p16}", "Chosen password": "Summer{d4}!",
}

// settings are the places in which each kind is tried. Only the last says nothing of a secret.
var settings = []struct {
	name string
	// floor is the share that must be masked.
	floor     float64
	templates []string
}{
	{
		"code",
		0.99,
		[]string{
			`client = Client(api_key="§")`,
			`const cfg = { serviceToken: '§', retries: 3 }`,
			`export ACME_KEY='§'`,
			`headers["X-Auth"] = "§"`,
		},
	},
	{
		"URL",
		0.99,
		[]string{
			`https://api.example.com/v2/items?access_token=§&page=2`,
			`amqps://worker:§@mq.example.com/jobs`,
			`https://example.com/hook?apikey=§`,
		},
	},
	{
		"log",
		0.99,
		[]string{
			`level=warn msg="retrying" secret=§ attempt=2`,
			`12:04:11 DEBUG > x-api-key: §`,
			`Error: invalid token '§' for tenant 7`,
			`Using API key § for this run`,
		},
	},
	{"Chinese", 0.99, []string{`我的密钥是 §，帮我看看为什么报错`, `把 token 换成§再试一次`, `| 访问令牌 | § | 生产环境 |`, `API Key：§（请勿泄露）`}},
	{"unlabelled", 0.78, []string{`client = Client("§")`, `试试这个 § 行不行`}},
}

func (m madeUp) shaped(shape string) string {
	alphabets := map[byte]string{
		'a': base62, 'x': hex, 'd': digits, 'l': small + digits, 'B': large + "234567", 'u': base62 + "-_", 'b': base62 + "+/",
		'p': base62 + "!#%^*+-_=",
	}
	return regexp.MustCompile(`\{\w\d+\}`).ReplaceAllStringFunc(shape, func(part string) string {
		n, _ := strconv.Atoi(part[2 : len(part)-1])
		return m.of(alphabets[part[1]], n)
	})
}

// leaks reports whether more than a third of a secret, or twelve characters of it in a row, survived.
func leaks(masked, secret string) bool {
	n := min(12, len(secret)/3+1)
	for i := range len(secret) - n + 1 {
		if strings.Contains(masked, secret[i:i+n]) {
			return true
		}
	}
	return false
}

// TestRecall prints, with -v, the share of made-up secrets that is masked in each setting.
func TestRecall(t *testing.T) {
	const draws = 5
	for _, setting := range settings {
		tried, masked, missed := 0, 0, map[string]int{}
		for kind, shape := range kinds {
			m := newMadeUp(uint64(len(kind)*1000 + len(shape)))
			for _, template := range setting.templates {
				for range draws {
					secret := m.shaped(shape)
					text, _ := New().Text(strings.Replace(template, "§", secret, 1))
					if tried++; leaks(text, secret) {
						missed[kind]++
					} else {
						masked++
					}
				}
			}
		}
		t.Logf("%s: %d of %d (%.1f%%) over %d kinds; missed %v", setting.name, masked, tried, 100*float64(masked)/float64(tried),
			len(kinds), missed)
		if float64(masked) < setting.floor*float64(tried) {
			t.Errorf("%s fell under %v", setting.name, setting.floor)
		}
	}
}

// linesOf returns the lines of a file.
func linesOf(t *testing.T, name string) []string {
	text, err := textfile.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(text), "\n")
}

// TestQualityOfMasking tries five secrets in each of many ways to write one down, where § stands for
// the secret, ⏎ for a line break and ␛ for an escape.
func TestQualityOfMasking(t *testing.T) {
	secrets := []string{newMadeUp(5).of(hex, 32), "Xk7#mQ2" + "!vLp9", "hunter" + "2024", "Summer" + ".Rain_77", "Walrus-" + "Teacup9"}
	for _, context := range linesOf(t, "testdata/contexts.txt") {
		for _, secret := range secrets {
			plain := strings.NewReplacer("§", secret, "⏎", "\n", "␛", "\x1b").Replace(context)
			inDiff := func(sign string) string { return sign + strings.ReplaceAll(plain, "\n", "\n"+sign) }
			for _, text := range []string{plain, inDiff("+"), inDiff("-")} {
				if masked, _ := New().Text(text); leaks(masked, secret) {
					t.Errorf("the secret leaks in %q", masked)
					break
				}
			}
		}
	}
}

// falseMasks returns, as they look after masking, the lines of text that masking changes.
func falseMasks(text string) (changed []string) {
	masked, _ := New().Text(text)
	before := strings.Split(text, "\n")
	for i, line := range strings.Split(masked, "\n") {
		if line != before[i] {
			changed = append(changed, line+"\n")
		}
	}
	return changed
}

// TestQualityOnOrdinaryText masks lines that look like secrets and hold none. Its snapshot lists the known false masks.
func TestQualityOnOrdinaryText(t *testing.T) {
	const maxChanged = 3
	lines := linesOf(t, "testdata/ordinary.txt")
	changed := falseMasks(strings.Join(lines, "\n"))
	if len(changed) > maxChanged {
		t.Errorf("%d lines are masked, and the limit is %d", len(changed), maxChanged)
	}
	golden.Assert(t, fmt.Sprintf("%d of %d lines are masked\n\n%s", len(changed), len(lines), strings.Join(changed, "")), "false-masks.golden")
}

var (
	cases       = flag.Bool("cases", false, "count the masks in the JSONL files that follow, whose lines have a text")
	secretsFile = flag.String("secrets", "", "a file of the true secrets in those texts, one on each line")
)

// TestFalseMasks lists the lines of other people's text in which something is masked that is not known to be a secret, and
// holds them to a limit. A dump's rows are withheld for their shape, whatever they hold, so they are counted apart.
func TestFalseMasks(t *testing.T) {
	const maxShare = 1.0 / 10_000
	if !*cases {
		t.Skip("needs -cases FILE...")
	}
	var labelled []string
	if *secretsFile != "" {
		labelled = linesOf(t, *secretsFile)
	}
	lines, inDumps, truly, falsely := 0, 0, 0, 0
	for _, name := range flag.Args() {
		for c, err := range textfile.Records[struct{ Text string }](name) {
			if err != nil {
				t.Fatal(err)
			}
			masked, _ := New().Text(c.Text)
			before := strings.Split(c.Text, "\n")
			lines += len(before)
			for i, line := range strings.Split(masked, "\n") {
				switch {
				case line == before[i]:
				case strings.Count(line, markerStart) == strings.Count(line, markerStart+"dump]") && strings.Contains(line, markerStart):
					inDumps++
				case hidesOnly(labelled, before[i], line):
					truly++
				default:
					falsely++
					fmt.Printf("%.120q\n", line[max(0, strings.Index(line, markerStart)-40):])
				}
			}
		}
	}
	t.Logf("of %d lines, %d are masked falsely, %d for a labelled secret and %d as rows of dumps", lines, falsely, truly, inDumps)
	if float64(falsely) > maxShare*float64(lines) {
		t.Errorf("more than one line in %.0f is masked falsely", 1/maxShare)
	}
}

// hidesOnly reports whether each marker in a masked line stands for exactly one of the secrets.
func hidesOnly(secrets []string, line, masked string) bool {
	var quoted []string
	for _, secret := range secrets {
		quoted = append(quoted, regexp.QuoteMeta(secret))
	}
	quotedMarker := regexp.MustCompile(`\\\[REDACTED:[a-z\d-]+\\\]`)
	pattern := quotedMarker.ReplaceAllLiteralString(regexp.QuoteMeta(masked), "(?:"+strings.Join(quoted, "|")+")")
	return regexp.MustCompile("^" + pattern + "$").MatchString(line)
}

func TestOnlyALabelledSecretExcusesAMask(t *testing.T) {
	const line = "a=tulip b=rose"
	for masked, want := range map[string]bool{
		"a=[REDACTED:secret] b=rose":              true,
		"a=[REDACTED:secret] b=[REDACTED:secret]": false,
		"a=[REDACTED:secret]":                     false,
		"":                                        false,
	} {
		if hidesOnly([]string{"tulip"}, line, masked) != want || hidesOnly(nil, line, masked) {
			t.Errorf("%q is judged wrongly", masked)
		}
	}
}
