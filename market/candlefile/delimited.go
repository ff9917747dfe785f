package candlefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// blockBytes is how much text is read at once. Cells are slices of a block, so
// that a row allocates nothing, as it would under encoding/csv.
const blockBytes = 2 * lineBytesMax

var errLongLine = errors.New("it is longer than 64 KiB; check that the file has one row a line")

// lineReader yields lines, ended in any of the three ways.
type lineReader struct {
	from   io.Reader
	buffer []byte // read, but not yet a whole line
	block  string // whole lines, each ended by \n
	number int    // of the last line returned
	done   bool
	most   limits
}

// bom stands inside a text wherever two files were joined.
const bom = "\ufeff"

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", bom, "", "\x1a", "")

func (l *lineReader) fill() error {
	for len(l.buffer) < cap(l.buffer) && !l.done {
		n, err := l.from.Read(l.buffer[len(l.buffer):cap(l.buffer)])
		l.buffer, l.done = l.buffer[:len(l.buffer)+n], errors.Is(err, io.EOF)
		if err != nil && !l.done {
			return err
		}
	}
	end := len(l.buffer)
	if !l.done {
		// A \r at the very end may be half of a \r\n.
		end = bytes.LastIndexAny(bytes.TrimRight(l.buffer, "\r"), "\r\n") + 1
		if end == 0 {
			return &rowError{"line", l.number + 1, errLongLine}
		}
	}
	l.block = string(l.buffer[:end])
	l.buffer = l.buffer[:copy(l.buffer, l.buffer[end:])]
	if strings.Contains(l.block, "\r") || strings.Contains(l.block, bom) ||
		l.done && strings.HasSuffix(l.block, "\x1a") {
		l.block = lineEnds.Replace(l.block)
	}
	return nil
}

func (l *lineReader) next() (string, error) {
	for l.block == "" {
		if l.done {
			return "", io.EOF
		}
		if err := l.fill(); err != nil {
			return "", err
		}
	}
	var line string
	line, l.block, _ = strings.Cut(l.block, "\n")
	l.number++
	if l.number > 2*l.most.rows {
		return "", l.most.tooMany
	}
	if len(line) > lineBytesMax {
		return "", &rowError{"line", l.number, errLongLine}
	}
	return line, nil
}

func delimitedTable(text io.Reader, size int64, most limits) (*table, error) {
	lines := &lineReader{from: text, buffer: make([]byte, 0, blockBytes), most: most}
	if err := lines.fill(); err != nil {
		return nil, err
	}
	delimiter := chooseDelimiter(lines.block)
	var cells []string
	next := func() (row, error) {
		line, err := lines.next()
		if err != nil {
			return row{}, err
		}
		number := lines.number
		var open bool
		for cells, open = split(cells[:0], line, delimiter); open; cells, open = split(cells[:0], line, delimiter) {
			// A quoted cell may run over a few lines, but must not swallow candles.
			more, err := lines.next()
			line += " " + more
			if err != nil || lines.number-number > 20 || values(more, delimiter) > 3 && !strings.Contains(more, `"`) {
				return row{}, &rowError{"line", number, errors.New("a quote is never closed; close or remove it")}
			}
		}
		return row{cells, number}, nil
	}
	perByte := float64(strings.Count(lines.block, "\n")) / float64(max(1, len(lines.block)))
	return &table{next: next, unit: "line", impliesPoint: delimiter == ',',
		rowsHint: int(min(1.02*perByte, 0.05) * float64(size))}, nil
}

// chooseDelimiter returns the one that cuts the opening lines into the most
// numbers and times. A space stands for any run of blanks.
func chooseDelimiter(block string) byte {
	lines := strings.FieldsFunc(block[:min(len(block), 16<<10)], func(r rune) bool { return r == '\n' })
	lines = lines[max(0, min(len(lines), 60)-12):min(len(lines), 60)] // past any titles
	best, most := byte(','), 0
	for _, delimiter := range []byte(",;\t| ") {
		score := 0
		for _, line := range lines {
			if strings.IndexByte(line, delimiter) >= 0 {
				score += values(line, delimiter)
			}
		}
		// Blanks also stand inside times and numbers, so they are the last resort.
		if score > most && (delimiter != ' ' || most*3 < score) {
			best, most = delimiter, score
		}
	}
	return best
}

func values(line string, delimiter byte) int {
	cells, _ := split(nil, line, delimiter)
	return row{cells: cells}.values()
}

// split appends a line's cells, and reports whether it ends inside quotes.
func split(cells []string, line string, delimiter byte) (_ []string, open bool) {
	if delimiter == ' ' || strings.IndexByte(line, '"') >= 0 {
		cells, open = splitQuoted(cells, line, delimiter)
		if len(cells) == 1 && !open && delimiter != ' ' {
			// A spreadsheet that took a whole line for one cell quotes it whole.
			cells, _ = splitQuoted(cells[:0], cells[0], delimiter)
		}
		return cells, open
	}
	start := 0
	for i := range len(line) {
		if line[i] == delimiter {
			cells = append(cells, trim(line[start:i]))
			start = i + 1
		}
	}
	return append(cells, trim(line[start:])), false
}

func splitQuoted(cells []string, line string, delimiter byte) (_ []string, open bool) {
	if delimiter == ' ' {
		line = strings.Join(strings.Fields(line), " ")
	}
	for more := true; more; {
		var quoted, rest string
		if body, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(line, " "), "="), `"`); ok {
			end := closingQuote(body)
			if end < 0 {
				return cells, true
			}
			quoted, line = strings.ReplaceAll(body[:end], `""`, `"`), body[end+1:]
		}
		rest, line, more = strings.Cut(line, string(rune(delimiter)))
		cells = append(cells, trim(quoted+rest))
	}
	return cells, false
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i+1 == len(text) || text[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}

// trim drops what surrounds a value unseen, and a spreadsheet's marks for text.
func trim(cell string) string {
	if cell == "" || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
		return cell
	}
	return trimEdges(cell)
}

func trimEdges(cell string) string {
	first, last := cell[0], cell[len(cell)-1]
	if first >= '0' && first <= 'z' && first != '=' && last >= '0' && last <= 'z' {
		return cell
	}
	if inner, ok := strings.CutPrefix(cell, `="`); ok {
		cell = strings.TrimSuffix(inner, `"`)
	}
	return strings.Trim(cell, " \t'\u00a0\u202f\u200b\u200e\u200f“”‘’")
}

func isDigit(b byte) bool { return b-'0' < 10 }

// quote shows a cell in a message, shortened and with nothing that a terminal obeys.
func quote(cell string) string { return fmt.Sprintf("%.48q", cell) }
