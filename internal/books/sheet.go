package books

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"time"
)

// sheet writes CSV that spreadsheets open as it is meant.
type sheet struct {
	*csv.Writer
	zone *time.Location
}

func newSheet(out io.Writer, zone *time.Location, header ...string) (sheet, error) {
	buffered := bufio.NewWriterSize(out, 64<<10)
	_, _ = buffered.WriteString("\ufeff") // without it, Excel reads UTF-8 in the machine's code page
	s := sheet{csv.NewWriter(buffered), zone}
	s.UseCRLF = true
	return s, s.Write(header)
}

func (s sheet) close() error {
	s.Flush()
	return s.Error()
}

func (s sheet) time(micros int64) string {
	return time.UnixMicro(micros).In(s.zone).Format("2006-01-02T15:04:05.000000Z07:00")
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// What a spreadsheet would run as a formula, or turn into another number or a
// date; and an apostrophe, so that taking the first one off always undoes text.
var notPlain = regexp.MustCompile(`^(?:[\s\x{3000}]*[=+\-@＝＋－＠']|0\d+$|\d{12,}$|\d+[-/.:eE][-/.:+\d]*$)`)

// text keeps what a user typed from being read as anything but text.
func text(typed string) string {
	if notPlain.MatchString(typed) {
		return "'" + typed
	}
	return typed
}
