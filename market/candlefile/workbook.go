package candlefile

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"

	"github.com/xuri/excelize/v2"

	"zqagent/internal/lists"
)

// workbookBytesMax bounds a workbook, unpacked. A full sheet of candles is about 300 MB.
const workbookBytesMax = 512 << 20

// checkWorkbook reads every part to its checksum. Excelize does not, and would
// take a damaged sheet for a shorter one.
func checkWorkbook(archive *zip.Reader) error {
	limit := &limitedReader{left: workbookBytesMax, exceeded: errors.New("the workbook holds more than 512 MiB; save the sheet as CSV")}
	for _, member := range archive.File {
		var err error
		if limit.from, err = openMember(member); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, limit); err != nil {
			return err
		}
	}
	return nil
}

// workbookTable reads raw values: a date arrives as a count of days, which the
// time column understands.
func (in *input) workbookTable(archive *zip.Reader, entry string, n *notes) (*table, error) {
	if err := checkWorkbook(archive); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(io.NewSectionReader(in.data, 0, in.size))
	if err != nil {
		return nil, damaged(err)
	}
	in.opened = append(in.opened, book)
	if properties, _ := book.GetWorkbookProps(); properties.Date1904 != nil && *properties.Date1904 {
		return nil, errors.New("the workbook counts its dates from 1904; save the sheet as CSV")
	}
	names := book.GetSheetList()
	i, err := chooseEntry("sheets", names, entry)
	if err != nil {
		return nil, err
	}
	rows, err := book.Rows(names[i])
	if err != nil {
		return nil, damaged(err)
	}
	in.opened = append(in.opened, rows)
	n.add("read the sheet %s", quote(names[i]))
	number, width := 0, 0
	return &table{unit: "row", impliesPoint: true, countsDays: true, next: func() (row, error) {
		if !rows.Next() {
			return row{}, cmp.Or(rows.Error(), io.EOF)
		}
		number++
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return row{}, damaged(err)
		}
		width = max(width, len(cells)) // a sheet leaves empty cells out
		if width > columnsMax {
			return row{}, &rowError{"row", number, errManyColumns}
		}
		return row{append(lists.Map(cells, trim), make([]string, width-len(cells))...), number}, nil
	}}, nil
}
