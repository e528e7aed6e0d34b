package redact

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func knowing(file string) *Masker {
	known := NewKnown()
	known.Learn(file)
	return New().Knowing(known)
}

// A value is tried in a sentence that gives no other finder a reason to mask it.
func hides(m *Masker, value string) bool {
	masked, _ := m.Text("we saw " + value + " today")
	return masked == "we saw [REDACTED:credential] today"
}

func TestValuesAreKnownInEveryFormat(t *testing.T) {
	values := []string{"Walrus-" + "Teacup9", newMadeUp(7).of(hex, 32), "3f2b8c1e-9d4a-4e7b-8a21-5c6d7e8f9a0b", "otter" + "marmalade", "Xk7#m" + "Q2!v"}
	for _, file := range []string{
		"RELAY=§", "export RELAY='§' # rotated in May", "A=1\r\nRELAY = \"§\"\r\n", "# RELAY=§\nA=1", "RELAY=§ # old",
		"mail:\n  relay: §\n", "relays:\n  - §\n  - other\n", "relay: |\n  §\nport: 1", "- relay: '§'\n",
		`{"a":1,"mail":{"relay":"§"},"b":true}`, "{\n  \"relays\": [\n    \"§\",\n  ]\n}", `{"relays": ["a", "§"]}`,
		"[mail]\nrelay = §\n", "<server><relay>§</relay></server>", "define( 'RELAY', '§' );", "'relay' => '§',", `<add name="a" value="§"/>`,
		"mail: {host: mx.test, relay: §}", "export A=§ B=c", "A=b RELAY=§", "relay:§", "User name,Relay,Link\nbob,§,https://a.test\n",
		"§\n", "first\n§\n", "db.test:5432:shop:app:§", "machine a.test login bob password §", "machine a.test\n  login bob\n  password §\n",
		"//registry.test/:_authToken=§", "DB=postgres://app:§@db/shop", "DB=Server=db;Password=§;Pooling=true", "DB_PASSWORD=${OUTER:-§}",
	} {
		for _, value := range values {
			if !hides(knowing(strings.Replace(file, "§", value, 1)), value) {
				t.Errorf("%q is not learnt from %q", value, file)
			}
		}
	}
}

func TestWhichValuesAreSecretLike(t *testing.T) {
	key := newMadeUp(8).of(hex, 24)
	encoded := base64.StdEncoding.EncodeToString
	for file, value := range map[string]string{
		"DB_PASSWORD=sword" + "fish":                                   "sword" + "fish",
		"passwords:\n  alice: sword" + "fish":                          "sword" + "fish",
		"db_password = <<EOT\nsword" + "fish\nEOT":                     "sword" + "fish",
		"password = '''\nsword" + "fish\n'''":                          "sword" + "fish",
		"DB_PASSWORD='$word" + "Fish'":                                 "$word" + "Fish",
		"RELAY=walnut.badger.teapot":                                   "walnut.badger.teapot",
		"OPS=Kp7" + "!zq":                                              "Kp7" + "!zq",
		`FEED_URL="https://a.test/feed?code=cliff-mole-radish&page=2"`: "cliff-mole-radish",
		"MERCHANT=7391048265":                                          "7391048265",
		"DOOR_PASSCODE=48213377":                                       "48213377",
		"WIFI=correct horse battery staple":                            "correct horse battery staple",
		"DB_PASSWORD=春眠不觉晓2024":                                        "春眠不觉晓2024",
		"OLD=hunter" + "2":                                             "hunter" + "2",
		"SMTP_USER=" + key:                                             key,
		"HOOK_URL=https://hooks.test/in/" + key + "?a=1":               key,
		"ADMIN=bob:Walrus-" + "Teacup9":                                "Walrus-" + "Teacup9",
		"DB=postgres://app:p%40ss-" + "word@db/shop":                   "p@ss-" + "word",
		`{"relay": "say \"no\" twice"}`:                                `say "no" twice`,
		"data:\n  relay: " + encoded([]byte("sword"+"fish")):           "sword" + "fish",
		`{"auth": "` + encoded([]byte("bob:Walrus-"+"Teacup9")) + `"}`: "Walrus-" + "Teacup9",
		"MAGIC=tulip": "MAGIC=tulip",
	} {
		if !hides(knowing(file), value) {
			t.Errorf("%q is not learnt from %q", value, file)
		}
	}
}

func TestOrdinaryValuesAreNotLearnt(t *testing.T) {
	file, err := os.ReadFile("testdata/ordinary-settings.txt")
	if err != nil {
		t.Fatal(err)
	}
	masker := knowing(string(file))
	for _, line := range linesOf(t, "testdata/ordinary-settings.txt") {
		_, value, _ := strings.Cut(line, "=")
		if masked, n := masker.Text("we saw " + strings.Trim(value, `"`) + " today"); n > 0 {
			t.Errorf("%s: %s", line, masked)
		}
	}
	if masked, n := knowing("DB_PASSWORD=tulips").Text("tulipsandroses"); n > 0 {
		t.Errorf("a short value counts inside a word: %s", masked)
	}
}

func TestAValueIsKnownInItsEncodings(t *testing.T) {
	value := `wal/rus & "tea` + `cup" <ä>?~`
	masker := knowing("RELAY='" + value + "'")
	forms := []string{
		url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)), html.EscapeString(value),
		strconv.QuoteToASCII(value), strconv.Quote(strconv.Quote(value)), strings.NewReplacer(" ", `\ `, "&", `\&`, "/", `\/`).Replace(value),
		strings.Replace(value, "wal", "WAL", 1), strings.Join(strings.Split(value, ""), "\x00"), value[:18],
		fmt.Sprintf("%x", value), fmt.Sprintf("%X", "A="+value), value[:5] + "\x1b[01;31m\x1b[K" + value[5:9] + "\x1b[m" + value[9:],
	}
	for _, before := range []string{"", "a", "a:"} {
		data := []byte(before + value + "\n")
		forms = append(forms, base64.StdEncoding.EncodeToString(data), base64.RawURLEncoding.EncodeToString(data))
	}
	for _, form := range forms {
		// Base64 may look random as well, so this asks the one finder.
		text := WithoutColour("we saw " + form + " today")
		if masked, _ := replace(text, merge(masker.known.find(text))); strings.Trim(masked[len("we saw "):], `"\`)[0] != '[' || leaks(masked, form) {
			t.Errorf("%q gives %q", form, masked)
		}
		if masked, _ := masker.Text(form); leaks(masked, form) {
			t.Errorf("%q gives %q", form, masked)
		}
	}
	wrapped := fmt.Sprintf("%x", strings.Repeat("-", 20)+value)
	if masked, _ := masker.Text(wrapped[:60] + "\n" + wrapped[60:]); masked != "[REDACTED:credential]\n" {
		t.Errorf("wrapped, it gives %q", masked)
	}
}

func TestALongKeyIsKnownByAPartAndANumberInJSON(t *testing.T) {
	key := newMadeUp(9).of(hex, 64)
	masker := knowing("RELAY=" + key + "\nDOOR_PASSCODE=48213377")
	if !hides(masker, key[:20]) || !hides(masker, key[37:]) {
		t.Error("a part of the key is not masked")
	}
	if sealed, _ := masker.Seal(jsontext.Value(`[48213377,7]`)); sealed.JSON() != `["[REDACTED:credential]",7]` {
		t.Errorf("got %s", sealed.JSON())
	}
}

func TestAPatchToACredentialFileIsMasked(t *testing.T) {
	const next = "diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n+kept\n"
	const hunk = "@@ -1,2 +1,2 @@\n okapi one\n--- okapi two\n\n+okapi three\n"
	for _, heading := range []string{
		"--- a/.env\n+++ b/.env\n", "--- a/secrets.yaml\n+++ /dev/null\n", "--- /dev/null\n+++ \"b/my app/.npmrc\"\n",
		"--- old/.netrc\t2027-01-02\n+++ new/.netrc\t2027-01-03\n", "*** Update File: deploy/.env\n",
	} {
		for _, prefix := range []string{"", "+", "> ", "    ", "12: ", "\x1b[1m"} {
			text := prefix + strings.ReplaceAll(heading+hunk+next, "\n", "\n"+prefix)
			if masked, _ := New().Text(text); strings.Contains(masked, "okapi") || !strings.Contains(masked, "+kept") {
				t.Errorf("%q gives %q", text, masked)
			}
		}
	}
}

// FuzzLearn takes any text for a credential file. Masking must still keep its promises.
func FuzzLearn(f *testing.F) {
	f.Add("A=Walrus-Tea"+"cup9\nb:\n - 'c d e f g h i'\n", "x Walrus%2DTea"+"cup9 \\u001b[1mc d e f g h i&amp;")
	f.Fuzz(func(t *testing.T, file, text string) {
		masker := knowing(file)
		masker.known.LearnVariables(text)
		for _, text := range []string{file, text} {
			masked, _ := masker.Text(text)
			if strings.Count(masked, "\n") != strings.Count(text, "\n") {
				t.Errorf("got %q", masked)
			}
		}
	})
}

func BenchmarkKnown(b *testing.B) {
	code, err := os.ReadFile("rules.go")
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(string(code), 50_000/len(code))
	for _, n := range []int{0, 20, 500} {
		m, file := newMadeUp(10), ""
		for i := range n {
			file += fmt.Sprintf("RELAY_%d=%s\n", i, m.of(base62, 40))
		}
		masker := knowing(file)
		b.Run(fmt.Sprint(n, " values"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				masker.Text(text)
			}
		})
	}
}
