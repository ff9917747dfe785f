package candlefile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"zqagent/internal/lists"
)

// featherBytesMax bounds one batch of rows, unpacked. Writers make batches of about 3 MiB.
const featherBytesMax = 512 << 20

// boundedMemory refuses the sizes that a damaged file asks for, which would end the process.
// An allocator can only panic, and the library turns that into an error.
type boundedMemory struct {
	memory.GoAllocator
	left int
}

func (m *boundedMemory) Allocate(size int) []byte {
	m.left -= size
	if size < 0 || m.left < 0 {
		panic("a batch of rows takes more than 512 MiB")
	}
	return m.GoAllocator.Allocate(size)
}

func (m *boundedMemory) Reallocate(size int, old []byte) []byte {
	resized := m.Allocate(size)
	copy(resized, old)
	return resized
}

// feather reads a Feather file, which is Arrow's file format, a batch of rows at a time.
type feather struct {
	file   *ipc.FileReader
	memory boundedMemory
	batch  arrow.RecordBatch
	// batches and rows count those that were read, and inBatch the rows of the present batch.
	batches, rows, inBatch int
	cells                  []string
}

func (in *input) featherTable() (_ *table, err error) {
	defer wordFeatherFault(&err)
	f := &feather{memory: boundedMemory{left: featherBytesMax}}
	f.file, err = ipc.NewFileReader(io.NewSectionReader(in.data, 0, in.size), ipc.WithAllocator(&f.memory), ipc.WithBodySizeLimit(featherBytesMax))
	if err != nil {
		return nil, err
	}
	in.opened = append(in.opened, f.file)
	return &table{unit: "row", impliesPoint: true, next: f.next}, nil
}

// wordFeatherFault also catches the panics by which the library meets some damage.
func wordFeatherFault(err *error) {
	if bug := recover(); bug != nil {
		*err = fmt.Errorf("%v", bug)
	}
	if *err != nil && *err != io.EOF { //nolint:errorlint // a wrapped EOF is a file that was cut off
		*err = errors.New("the Feather file is damaged or cut off (" + quote((*err).Error()) + "); fetch it again, or save it as CSV")
	}
}

// next returns the columns' names first, as a header.
func (f *feather) next() (_ row, err error) {
	defer wordFeatherFault(&err)
	if f.cells == nil {
		f.cells = lists.Map(f.file.Schema().Fields(), func(field arrow.Field) string { return trim(field.Name) })
		return row{f.cells, 0}, nil
	}
	for f.batch == nil || int64(f.inBatch) >= f.batch.NumRows() {
		if f.batches == f.file.NumRecords() {
			return row{}, io.EOF
		}
		f.memory.left = featherBytesMax
		if f.batch, err = f.file.RecordBatch(f.batches); err != nil {
			return row{}, fmt.Errorf("batch %d: %w", f.batches+1, err)
		}
		f.batches, f.inBatch = f.batches+1, 0
	}
	for i, column := range f.batch.Columns() {
		f.cells[i] = featherCell(column, f.inBatch)
	}
	f.rows, f.inBatch = f.rows+1, f.inBatch+1
	return row{f.cells, f.rows}, nil
}

// featherCell writes a value as a clean text file would have it.
func featherCell(column arrow.Array, i int) string {
	if column.IsNull(i) {
		return ""
	}
	switch column := column.(type) {
	case *array.Float64:
		return strconv.FormatFloat(column.Value(i), 'f', -1, 64)
	case *array.Timestamp:
		kind, layout := column.DataType().(*arrow.TimestampType), time.RFC3339
		if kind.TimeZone == "" {
			layout = time.DateTime
		}
		return column.Value(i).ToTime(kind.Unit).UTC().Format(layout)
	}
	return trim(column.ValueStr(i))
}
