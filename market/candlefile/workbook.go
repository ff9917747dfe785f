package candlefile

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// The parts of an XLSX workbook that hold values. Styles are not read: a date
// arrives as a count of days, which the time column understands.
type (
	workbookPart struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	relationsPart struct {
		Relations []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	richText struct {
		Plain string   `xml:"t"`
		Runs  []string `xml:"r>t"`
	}
	stringsPart struct {
		Items []richText `xml:"si"`
	}
	sheetRow struct {
		Number int `xml:"r,attr"`
		Cells  []struct {
			Place  string   `xml:"r,attr"`
			Type   string   `xml:"t,attr"`
			Value  string   `xml:"v"`
			Inline richText `xml:"is"`
		} `xml:"c"`
	}
)

func (t richText) String() string { return t.Plain + strings.Join(t.Runs, "") }

var errLargePart = errors.New("a part of the workbook is too large; save the sheet as CSV")

// readPart decodes a part of a workbook, if it is there.
func readPart(archive *zip.Reader, name string, into any) error {
	member := findMember(archive, name)
	if member == nil {
		return nil
	}
	if member.UncompressedSize64 > heldBytesMax {
		return errLargePart
	}
	stream, err := openMember(member)
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(stream).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

func workbookTable(archive *zip.Reader, entry string, n *notes) (*table, error) {
	var book workbookPart
	var relations relationsPart
	var shared stringsPart
	if err := errors.Join(readPart(archive, "xl/workbook.xml", &book), readPart(archive, "xl/_rels/workbook.xml.rels", &relations),
		readPart(archive, "xl/sharedStrings.xml", &shared)); err != nil {
		return nil, err
	}
	if book.Properties.Date1904 {
		return nil, errors.New("the workbook counts its dates from 1904; save the sheet as CSV")
	}
	targets := map[string]string{}
	for _, relation := range relations.Relations {
		targets[relation.ID] = path.Join("xl", strings.TrimPrefix(relation.Target, "/xl/"))
	}
	var names []string
	var sheets []*zip.File
	for _, sheet := range book.Sheets {
		if member := findMember(archive, targets[sheet.ID]); member != nil {
			names, sheets = append(names, sheet.Name), append(sheets, member)
		}
	}
	i, err := chooseEntry("sheets", names, entry)
	if err != nil {
		return nil, err
	}
	stream, err := openMember(sheets[i])
	if err != nil {
		return nil, err
	}
	n.add("read the sheet %s", quote(names[i]))
	sheet := &sheetRows{limit: &budget{from: stream, spent: errLargePart}, shared: shared.Items}
	sheet.decoder = xml.NewDecoder(sheet.limit)
	return &table{next: sheet.next, unit: "row", pointed: true}, nil
}

type sheetRows struct {
	decoder *xml.Decoder
	limit   *budget
	shared  []richText
	number  int
	width   int // of the widest row so far: a sheet leaves empty cells out
}

func (s *sheetRows) next() (row, error) {
	s.limit.left = 16 * lineBytesMax
	for {
		token, err := s.decoder.Token()
		if errors.Is(err, io.EOF) {
			return row{}, io.EOF
		} else if err != nil {
			return row{}, damaged(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
			var raw sheetRow
			if err := s.decoder.DecodeElement(&raw, &start); err != nil {
				return row{}, damaged(err)
			}
			s.number = max(raw.Number, s.number+1)
			return s.cells(raw)
		}
	}
}

func (s *sheetRows) cells(raw sheetRow) (row, error) {
	cells, column := make([]string, s.width), 0
	for _, cell := range raw.Cells {
		if column++; cell.Place != "" {
			column = 0
			for _, letter := range strings.TrimRight(cell.Place, "0123456789") {
				column = min(column*26+int(letter-'A')+1, columnsMax+1)
			}
		}
		text := cell.Value + cell.Inline.String()
		if i := atoi(text); cell.Type == "s" && i >= 0 && i < len(s.shared) {
			text = s.shared[i].String()
		}
		if text == "" {
			continue
		}
		if column < 1 || column > columnsMax {
			return row{}, &rowError{"row", s.number, errManyColumns}
		}
		cells = append(cells, make([]string, max(0, column-len(cells)))...)
		cells[column-1] = trim(text)
	}
	s.width = len(cells)
	return row{cells, s.number}, nil
}
