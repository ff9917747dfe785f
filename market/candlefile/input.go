package candlefile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"regexp"
	"slices"

	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/internal/textfile"
)

// archiveIndexBytesMax bounds the list of a zip's files, which is held whole.
const archiveIndexBytesMax = 4 << 20

// input is a file that can be read more than once.
type input struct {
	data io.ReaderAt
	size int64
	// opened is closed with the input.
	opened []io.Closer
	// hasOpens is set once a reading has found a column of opening prices.
	hasOpens bool
}

func (in *input) close() {
	for _, opened := range slices.Backward(in.opened) {
		_ = opened.Close() // it was only read
	}
}

func openInput(name string) (*input, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", errors.Unwrap(err)) // Read names it
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() <= fileBytesMax {
		return &input{data: file, size: info.Size(), opened: []io.Closer{file}}, nil
	}
	defer file.Close()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder; name one file in it")
	case info.Mode().IsRegular():
		return nil, errTooLarge
	}
	data, err := io.ReadAll(&limitedReader{file, heldBytesMax,
		errors.New("a pipe may carry at most 64 MiB; save it to a file")})
	return inMemory(data), err
}

func inMemory(data []byte) *input { return &input{data: bytes.NewReader(data), size: int64(len(data))} }

// decompressed reports a decompressor's errors as a damaged archive.
type decompressed struct{ io.Reader }

func (u decompressed) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("the archive is damaged or cut off (%w); fetch it again", err)
}

// table unpacks the input and finds its format by its content, never its name.
func (in *input) table(options Options, n *notes) (*table, error) {
	most := options.limits()
	if in.size > most.bytes {
		return nil, most.tooLarge
	}
	var stream io.Reader = io.NewSectionReader(in.data, 0, in.size)
	magic, size := make([]byte, 6), in.size
	_, _ = in.data.ReadAt(magic, 0) // a shorter file matches nothing
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		packed, err := gzip.NewReader(stream)
		if err != nil {
			return nil, damaged(err)
		}
		stream = decompressed{packed}
	case string(magic) == featherMagic:
		return in.featherTable(most)
	case bytes.HasPrefix(magic, []byte("BZh")):
		stream = decompressed{bzip2.NewReader(stream)}
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		archive, err := in.openArchive()
		if err != nil {
			return nil, err
		}
		if findMember(archive, "xl/workbook.xml") != nil {
			return workbookTable(archive, options, n)
		}
		member, err := chooseMember(archive, options.Entry)
		if err != nil {
			return nil, err
		}
		if stream, err = openMember(member); err != nil {
			return nil, err
		}
		n.add("read %q from the archive", member.Name)
		options.Entry = ""
	}
	return textTable(&limitedReader{stream, most.bytes, most.tooLarge}, size, options, n)
}

var errManyMembers = errors.New("the archive lists too many files; unpack the one that is needed")

func (in *input) openArchive() (*zip.Reader, error) {
	limit := &limitedReaderAt{in.data, archiveIndexBytesMax, errManyMembers}
	archive, err := zip.NewReader(limit, in.size)
	switch {
	case errors.Is(err, errManyMembers):
		return nil, err
	case err != nil:
		return nil, damaged(err)
	}
	limit.left = math.MaxInt64 // each file in it has its own limit
	return archive, nil
}

func findMember(archive *zip.Reader, name string) *zip.File {
	member, _ := lists.Find(archive.File, func(f *zip.File) bool { return f.Name == name })
	return member
}

// openMember's reader holds nothing that needs closing.
func openMember(member *zip.File) (io.Reader, error) {
	if member.UncompressedSize64 > fileBytesMax {
		return nil, errTooLarge
	}
	if member.Flags&1 != 0 {
		return nil, errors.New("the archive is encrypted; unpack it first")
	}
	stream, err := member.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return decompressed{stream}, nil
}

// notData matches what archives hold beside their data.
var notData = regexp.MustCompile(`(?i)(^|/)(__MACOSX/|\.[^/]|readme|licen[cs]e|thumbs\.db)|` +
	`\.(checksum|sha256|md5|md|pdf|html?)$|/$`)

func chooseMember(archive *zip.Reader, entry string) (*zip.File, error) {
	var names []string
	for _, member := range archive.File {
		if member.Name == "mimetype" {
			return nil, errors.New("it is an OpenDocument file; save it as CSV or XLSX")
		}
		if !notData.MatchString(member.Name) {
			names = append(names, member.Name)
		}
	}
	i, err := chooseEntry("files", names, entry)
	if err != nil {
		return nil, err
	}
	return findMember(archive, names[i]), nil
}

// chooseEntry returns the one name that entry picks, or the only name.
func chooseEntry(kind string, names []string, entry string) (int, error) {
	if i := slices.Index(names, entry); entry != "" && i >= 0 {
		return i, nil
	}
	var picked []int
	for i, name := range names {
		if entry == "" || path.Base(name) == entry {
			picked = append(picked, i)
		}
	}
	switch shown := names[:min(len(names), 8)]; {
	case len(picked) == 1:
		return picked[0], nil
	case len(names) == 0:
		return 0, fmt.Errorf("it holds no %s of data; export it again", kind)
	case len(picked) == 0:
		return 0, errs.Reword(fmt.Sprintf("it holds no %.80q; give --entry one of %.80q", entry, shown), errNoSuchEntry)
	default:
		return 0, ambiguous("it holds %d %s, among them %.80q; pick one with --entry", len(names), kind, shown)
	}
}

// unsupportedFormats lists the openings of formats that hold candles but are not read here.
var unsupportedFormats = [][2]string{
	{featherMagic, "a Feather file inside an archive; unpack it first"},
	{"FEA1", "a Feather file of version 1; save it again as version 2, or as CSV"},
	{"PAR1", "a Parquet file; save it as CSV or Feather"},
	{"\x89HDF", "an HDF5 file; save it as CSV"},
	{"SQLite format", "an SQLite database; export the table as CSV"},
	{"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook; save it as CSV or XLSX"},
	{"\xfd7zXZ", "packed with xz; unpack it first"},
	{"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"},
	{"7z\xbc\xaf", "packed with 7-Zip; unpack it first"},
	{"Rar!", "packed with RAR; unpack it first"},
	{"version https://git-lfs", "a Git LFS pointer; fetch the data with `git lfs pull`"},
}

var (
	// jsonOpening's first group is the comments, or the Markdown fence, above the JSON.
	jsonOpening = regexp.MustCompile(`^((?:\s*(?://|#|\x60{3}).*\n)*)\s*(\{\s*["}]|\[\s*([\[{\]"]|\d[\d.]*\s*,))`)
	htmlOpening = regexp.MustCompile(`(?i)^\s*<(!doctype|html|\?xml|head|table)`)
)

func textTable(stream io.Reader, size int64, options Options, n *notes) (*table, error) {
	text := bufio.NewReader(stream)
	head, _ := text.Peek(512) // a fault comes up again when the rows are read
	for _, format := range unsupportedFormats {
		if bytes.HasPrefix(head, []byte(format[0])) {
			return nil, errors.New("it is " + format[1])
		}
	}
	text = bufio.NewReader(textfile.NewReader(text))
	head, err := text.Peek(512)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.IndexByte(head, 0) >= 0:
		return nil, fmt.Errorf("%w; unpack it, or save it as CSV in UTF-8", textfile.ErrNotText)
	case htmlOpening.Match(head):
		return nil, errors.New("it is a web page or XML; download the data itself, as CSV or JSON")
	case jsonOpening.Match(head):
		_, _ = text.Discard(len(jsonOpening.FindSubmatch(head)[1])) // it has been peeked
		return jsonTable(text, options, n)
	}
	return delimitedTable(text, size, options.limits())
}
