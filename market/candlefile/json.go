package candlefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"zqagent/internal/lists"
)

var (
	listOfRecords = regexp.MustCompile(`^\s*\[\s*[\[{\]]`)
	errLargeValue = errors.New("one JSON value is larger than 64 MiB or a million parts; " +
		"save the rows as a plain list, or as CSV")
)

// jsonRows yields the records of a list, of one value a line, or of the table
// inside a document, one top-level value at a time.
type jsonRows struct {
	decoder *json.Decoder
	limit   *limitedReader
	inList  bool
	options Options
	notes   *notes

	pending []node         // records not yet returned
	names   []string       // of the first records' fields
	columns map[string]int // of each name
	number  int
}

func jsonTable(text *bufio.Reader, options Options, n *notes) (*table, error) {
	head, _ := text.Peek(512) // textTable has met any fault
	j := &jsonRows{
		limit: &limitedReader{text, heldBytesMax, errLargeValue}, inList: listOfRecords.Match(head),
		options: options, notes: n,
	}
	j.decoder = json.NewDecoder(j.limit)
	if j.inList {
		if _, err := j.decoder.Token(); err != nil {
			return nil, j.broken(err)
		}
	}
	return &table{next: j.next, unit: "item", impliesPoint: true}, nil
}

func (j *jsonRows) broken(err error) error {
	_, syntax := errors.AsType[*json.SyntaxError](err)
	if syntax || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		//nolint:errorlint // A wrapped io.EOF would pass for the end of the rows.
		err = fmt.Errorf("the JSON is broken or cut off (%v); export it again", err)
	}
	return &rowError{"item", j.number + len(j.pending) + 1, err}
}

func (j *jsonRows) fill() error {
	j.limit.left = heldBytesMax
	if j.inList && !j.decoder.More() {
		if _, err := j.decoder.Token(); err != nil {
			return j.broken(err)
		}
		j.inList = false
	}
	if !j.inList && j.atFence() {
		return io.EOF
	}
	var raw json.RawMessage
	if err := j.decoder.Decode(&raw); errors.Is(err, io.EOF) && !j.inList {
		return io.EOF
	} else if err != nil {
		return j.broken(err)
	}
	if bytes.Count(raw, []byte(",")) > nodesMax ||
		bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) > nodesMax {
		return j.broken(errLargeValue)
	}
	value := newNode(gjson.ParseBytes(raw), 0)
	tables := value.tables("")
	if len(tables) == 0 {
		j.pending = append(j.pending, value)
		return nil
	}
	list, err := chooseList(tables, j.options)
	if err != nil {
		return err
	}
	if j.number+len(j.pending) == 0 && list.path != "" {
		j.notes.add("read the list at %s", quote(list.path))
	}
	j.pending = append(j.pending, list.records...)
	return nil
}

// atFence reports whether a Markdown fence ends the JSON here.
func (j *jsonRows) atFence() bool {
	var first [1]byte
	j.decoder.More() // it skips the blanks
	_, _ = j.decoder.Buffered().Read(first[:])
	return first[0] == '`'
}

func (j *jsonRows) next() (row, error) {
	for len(j.pending) == 0 {
		if err := j.fill(); err != nil {
			return row{}, err
		}
	}
	names, cells := j.pending[0].flatten("", nil, nil)
	if len(cells) > columnsMax {
		return row{}, &rowError{"item", j.number + 1, errManyColumns}
	}
	keyed := j.pending[0].keys != nil
	if keyed && j.names == nil && j.number == 0 && len(names) > 0 {
		return j.header()
	}
	j.pending = j.pending[1:]
	j.number++
	if most := j.options.limits(); j.number > most.rows {
		return row{}, most.tooMany
	}
	if !keyed || slices.Equal(names, j.names) {
		return row{cells, j.number}, nil
	}
	placed := make([]string, len(j.names))
	for i, name := range names {
		if column, known := j.columns[name]; known {
			placed[column] = cells[i]
		}
	}
	return row{placed, j.number}, nil
}

// header names every field of the first records, since a record may leave out one that is empty.
func (j *jsonRows) header() (row, error) {
	const lookAheadBytes = 256 << 10
	for len(j.pending) < sampleRows && j.decoder.InputOffset() < lookAheadBytes {
		if err := j.fill(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return row{}, err
		}
	}
	j.columns = map[string]int{}
	for _, record := range j.pending[:min(len(j.pending), sampleRows)] {
		names, _ := record.flatten("", nil, nil)
		for _, name := range names {
			if _, known := j.columns[name]; !known && record.keys != nil && len(j.names) < columnsMax {
				j.columns[name], j.names = len(j.names), append(j.names, name)
			}
		}
	}
	return row{cells: j.names}, nil
}

// jsonList is a table found inside a document.
type jsonList struct {
	path    string
	records []node
}

// chooseList passes over lists that are much shorter than the longest, such as a response's
// warnings. A series may well be the shorter list, so there only single records are.
func chooseList(tables []jsonList, options Options) (jsonList, error) {
	if options.Entry == "" {
		longest := slices.Max(lists.Map(tables, func(l jsonList) int { return len(l.records) }))
		tables = slices.DeleteFunc(tables, func(l jsonList) bool {
			return len(l.records)*20 < longest && (!options.ofValues || len(l.records) == 1)
		})
		i := slices.IndexFunc(tables, func(l jsonList) bool { return strings.HasSuffix(l.path, "prices") })
		if i >= 0 && !options.ofValues {
			return tables[i], nil // beside it stand volumes and market values of the same shape
		}
	}
	i, err := chooseEntry("lists", lists.Map(tables, func(l jsonList) string { return l.path }), options.Entry)
	if err != nil {
		return jsonList{}, err
	}
	return tables[i], nil
}

// tables finds the tables at or beneath a value.
func (n node) tables(path string) []jsonList {
	if n.isRecord() {
		return nil
	}
	beneath := func(i int) []jsonList { return n.items[i].tables(strings.TrimPrefix(path+"/"+n.key(i), "/")) }
	shapes, found := []func() []node{n.asSplit, n.asRecords, n.asKeyedColumns, n.asColumns}, beneath(0)
	if n.keys == nil && len(found) > 0 {
		shapes = nil // its items are pages, not records
	}
	for _, shape := range shapes {
		if records := shape(); len(records) > 0 && records[0].dated() {
			return []jsonList{{path, records}}
		}
	}
	for i := 1; i < len(n.items); i++ {
		found = append(found, beneath(i)...)
	}
	return found
}

// isRecord reports whether a value is a list or object of plain values.
func (n node) isRecord() bool {
	nested := slices.ContainsFunc(n.items, func(item node) bool { return item.items != nil })
	return !nested && (len(n.keys) == 0 || !isTime(n.keys[0]))
}

func (n node) dated() bool {
	_, cells := n.flatten("", nil, nil)
	return len(cells) >= 2 && len(cells) <= columnsMax && slices.ContainsFunc(cells, isTime)
}

// asRecords reads [record, …] and {"2024-01-01": record, …}.
func (n node) asRecords() []node {
	if n.keys == nil {
		if slices.ContainsFunc(n.items, func(item node) bool { return item.items == nil }) {
			return nil
		}
		return n.items
	}
	if !isTime(n.keys[0]) && !allDigits(n.keys[0]) {
		return nil
	}
	records := make([]node, len(n.items))
	for i, item := range n.items {
		if item.items == nil {
			item = node{keys: []string{"price"}, items: []node{item}}
		}
		records[i] = item.indexed(node{text: n.keys[i]})
	}
	return records
}

// indexed returns a record with its index as the first field.
func (n node) indexed(index node) node {
	if n.keys != nil {
		n.keys = slices.Concat([]string{"index"}, n.keys)
	}
	n.items = slices.Concat([]node{index}, n.items)
	return n
}

// asSplit reads {"columns": […], "index": […], "data": [[…], …]}.
func (n node) asSplit() []node {
	_, names := n.field("columns").flatten("", nil, nil)
	index, records := n.field("index"), slices.Clone(n.field("data").items)
	for i := range records {
		if len(records[i].items) != len(names) {
			return nil
		}
		records[i].keys = names
		if len(index.items) == len(records) {
			records[i] = records[i].indexed(index.items[i])
		}
	}
	return records
}

// asKeyedColumns reads {"open": {index: value, …}, …}.
func (n node) asKeyedColumns() []node {
	index := n.items[0].keys
	differs := func(column node) bool { return !slices.Equal(column.keys, index) || column.items[0].items != nil }
	indexed := len(index) >= 2 && (isTime(index[0]) || allDigits(index[0]))
	if n.keys == nil || !indexed || len(n.keys) > columnsMax || slices.ContainsFunc(n.items, differs) {
		return nil
	}
	records := transpose(n.keys, n.items)
	for i := range records {
		records[i] = records[i].indexed(node{text: index[i]})
	}
	return records
}

// asColumns reads {"t": […], "o": […], …}, wherever beneath the value the
// longest lists of plain values stand.
func (n node) asColumns() []node {
	var names []string
	var columns []node
	var gather func(name string, n node, depth int)
	gather = func(name string, n node, depth int) {
		switch {
		case depth > 4 || n.items == nil:
		case n.keys != nil:
			for i, item := range n.items {
				gather(n.keys[i], item, depth+1)
			}
		case len(n.items) == 1:
			gather(name, n.items[0], depth+1)
		case !n.isRecord() || len(columns) > 0 && len(n.items) < len(columns[0].items):
		case len(columns) > 0 && len(n.items) > len(columns[0].items):
			names, columns = []string{name}, []node{n}
		default:
			names, columns = append(names, name), append(columns, n)
		}
	}
	gather("", n, 0)
	isColumn := func(item node) bool { return item.keys == nil && len(item.items) == len(columns[0].items) }
	if len(columns) < 2 || len(columns) > columnsMax || !slices.ContainsFunc(n.items, isColumn) {
		return nil
	}
	return transpose(names, columns)
}

func transpose(names []string, columns []node) []node {
	records := make([]node, len(columns[0].items))
	for i := range records {
		records[i] = node{keys: names, items: lists.Map(columns, func(column node) node { return column.items[i] })}
	}
	return records
}
