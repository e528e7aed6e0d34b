package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// dumpFormat lays bytes out as one of the usual programs does.
type dumpFormat struct {
	offset, cell string
	// perCell and perRow count bytes. A cell of several has its first byte lowest if swapped is set.
	perCell, perRow int
	swapped         bool
	// column is the format of the text beside a row, if there is any.
	column string
}

func (f dumpFormat) of(data string) string {
	var out strings.Builder
	for at := 0; at < len(data); at += f.perRow {
		row := data[at:min(len(data), at+f.perRow)]
		if f.offset != "" {
			fmt.Fprintf(&out, f.offset, at)
		}
		for cell := range slices.Chunk([]byte(row), f.perCell) {
			if f.swapped {
				slices.Reverse(cell)
			}
			n := 0
			for _, b := range cell {
				n = n<<8 | int(b)
			}
			out.WriteString(strings.Replace(fmt.Sprintf(f.cell, n), " \n", `\n`, 1))
		}
		if f.column != "" {
			fmt.Fprintf(&out, strings.Repeat("  ", f.perRow-len(row))+f.column, strings.ReplaceAll(row, "\n", "."))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestNothingOfADumpIsLeft(t *testing.T) {
	labels := regexp.MustCompile(`\[REDACTED:[a-z-]+\]|out\.txt|12:|[-+:,]`)
	for name, format := range map[string]dumpFormat{
		"od":           {"%07o", " %06o", 2, 16, true, ""},
		"od -c":        {"%07o", "   %c", 1, 16, false, ""},
		"od -An -c":    {"", "   %c", 1, 16, false, ""},
		"od -An -tu1":  {"", " %3d", 1, 16, false, ""},
		"od -An -tx1z": {"", " %02x", 1, 16, false, "  >%s<"},
		"od -tx4":      {"%07o", " %08x", 4, 16, true, ""},
		"xxd":          {"%08x:", " %04x", 2, 16, false, "  %s"},
		"xxd -c4":      {"%08x:", " %04x", 2, 4, false, "  %s"},
		"xxd -b":       {"%08x:", " %08b", 1, 6, false, "  %s"},
		"xxd -i":       {"", " 0x%02x,", 1, 12, false, ""},
		"xxd -p":       {"", "%02x", 1, 30, false, ""},
		"hexdump":      {"%07x", " %04x", 2, 16, true, ""},
		"hexdump -C":   {"%08x ", " %02x", 1, 16, false, "  |%s|"},
		"Format-Hex":   {"%016X", " %02X", 1, 16, false, " %s"},
	} {
		// Each length gives the last row another size.
		for padding := range 16 {
			dump := format.of("RELAY" + "_OF_THE_MAIL_HOST"[:padding] + "=Walrus-" + "Teacup9\n")
			for _, prefix := range []string{"", "+", "-", "12: ", "out.txt:12:"} {
				text := "we saw\n" + prefix + strings.ReplaceAll(strings.TrimSuffix(dump, "\n"), "\n", "\r\n"+prefix) + "\nand then we left"
				masked, _ := New().Text(text)
				left := strings.Fields(labels.ReplaceAllString(masked, ""))
				if strings.Join(left, " ") != "we saw and then we left" {
					t.Errorf("%s gives %q", name, masked)
				}
			}
		}
	}
}

func TestOtherRowsOfNumbersAreNoDumps(t *testing.T) {
	for _, text := range []string{
		"10 11 12 13 14 15 16\n17 18 19 20 21 22 23",
		"sizes = [64, 72, 80, 88, 96, 104, 112, 120]",
		"y = a + b * c - d / e + f",
		"a b c d e f g h i j",
		"|   |   |   |   |   |-- main.go",
		"index 0000000..3f2b8c1 100644",
		"00893aaf-19fa-41d2-8238-13269b9b3ca0.jsonl",
		"2019 2020 2021 2022 2023 2024 2025 2026",
		"<DataArray (a: 3, b: 2, c: 2, d: 5)>",
	} {
		if got, _ := New().Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}
