package candlefile

import (
	"encoding/binary"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The Arrow library takes memory for as many columns, notes and buffers as a file claims to
// have, without asking our allocator. One changed byte can claim four billion. So this file
// checks those claims first, in the flatbuffers that describe the data.

const (
	// descriptionBytesMax bounds the footer, each batch's header, and all the texts of either.
	descriptionBytesMax = 4 << 20
	// claimedItemsMax bounds the notes and buffers that either claims.
	claimedItemsMax = 100_000
)

// Where each field stands in its table, by Arrow's File.fbs, Schema.fbs and Message.fbs.
const (
	footerSchema, footerDictionaries, footerBatches                = 6, 8, 10
	schemaFields, schemaNotes                                      = 6, 8
	fieldName, fieldTypeKind, fieldType, fieldChildren, fieldNotes = 4, 8, 10, 14, 16
	fieldDictionary                                                = 12
	noteKey, noteValue                                             = 4, 6
	timestampZone                                                  = 6
	messageHeader, messageNotes                                    = 8, 12
	dictionaryBatch                                                = 6
	batchBufferCounts                                              = 12

	kindTimestamp, kindUnion, kindBinaryView, kindTextView = 10, 14, 23, 24
	// blockBytesInFooter is the size of one batch's entry: its offset, and the sizes of its header and body.
	blockBytesInFooter = 24
)

var (
	errFeatherClaims = errors.New("it claims more than it can hold")
	errNestedColumn  = errors.New("a column of the Feather file holds lists or records; save it without that column")
)

// flatTable is a table of a flatbuffer. Its methods panic where they would read past the end.
type flatTable struct{ flatbuffers.Table }

func rootTable(data []byte) flatTable {
	return flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func (t flatTable) at(position flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t flatTable) child(field flatbuffers.VOffsetT) flatTable {
	offset := t.Offset(field)
	if offset == 0 {
		panic("a part of its description is missing")
	}
	return t.at(t.Pos + flatbuffers.UOffsetT(offset))
}

// list returns where a list or a text starts, and its length.
func (t flatTable) list(field flatbuffers.VOffsetT) (start, length flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(field))
	if offset == 0 {
		return 0, 0
	}
	return t.Vector(offset), flatbuffers.UOffsetT(t.VectorLen(offset))
}

// claims adds up what a footer or a header claims, and panics once that is too much.
type claims struct{ items, textBytes uint64 }

func (c *claims) add(items, textBytes uint64) {
	c.items += min(items, claimedItemsMax+1)
	c.textBytes += textBytes
	if c.items > claimedItemsMax || c.textBytes > descriptionBytesMax {
		panic(errFeatherClaims)
	}
}

func (c *claims) addText(t flatTable, field flatbuffers.VOffsetT) {
	_, length := t.list(field)
	c.add(0, uint64(length))
}

func (c *claims) addNotes(t flatTable, field flatbuffers.VOffsetT) {
	start, length := t.list(field)
	c.add(uint64(length), 0)
	for i := range length {
		note := t.at(start + i*flatbuffers.SizeUOffsetT)
		c.addText(note, noteKey)
		c.addText(note, noteValue)
	}
}

// checkFeather may also panic, as the library does, on a damaged file.
func (in *input) checkFeather() error {
	const tailBytes = 4 + int64(len(featherMagic)) // the footer's size comes before the magic
	size := int64(binary.LittleEndian.Uint32(in.description(in.size-tailBytes, 4)))
	footer := rootTable(in.description(in.size-tailBytes-size, size))
	views, err := checkSchema(footer.child(footerSchema))
	if err != nil {
		return err
	}
	left := in.size
	for _, field := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		start, length := footer.list(field)
		for i := range length {
			block := start + i*blockBytesInFooter
			offset, headerBytes := footer.GetInt64(block), int64(footer.GetInt32(block+8))
			bodyBytes := footer.GetInt64(block + 16)
			header := in.description(offset, headerBytes)
			if bodyBytes < 0 || bodyBytes > left-headerBytes {
				return errFeatherClaims
			}
			left -= headerBytes + bodyBytes
			checkBatchHeader(header, field == footerDictionaries, views)
		}
	}
	return nil
}

// description reads a part of the file that describes its data.
func (in *input) description(offset, size int64) []byte {
	if offset < 0 || size < 0 || size > descriptionBytesMax {
		panic(errFeatherClaims)
	}
	data := make([]byte, size)
	if n, _ := in.data.ReadAt(data, offset); n < len(data) {
		panic(errFeatherClaims)
	}
	return data
}

// viewCounts is how many view columns a batch of rows has, and a dictionary at most. Each
// comes with a count of its buffers.
type viewCounts struct{ inRows, inDictionary flatbuffers.UOffsetT }

func checkSchema(schema flatTable) (views viewCounts, err error) {
	var c claims
	c.addNotes(schema, schemaNotes)
	start, length := schema.list(schemaFields)
	if length > columnsMax {
		return views, errFeatherClaims
	}
	for i := range length {
		field := schema.at(start + i*flatbuffers.SizeUOffsetT)
		c.addText(field, fieldName)
		c.addNotes(field, fieldNotes)
		_, children := field.list(fieldChildren)
		c.add(uint64(children), 0)
		switch kind := field.GetByteSlot(fieldTypeKind, 0); {
		case children > 0 || kind == kindUnion:
			return views, errNestedColumn
		case kind == kindTimestamp:
			c.addText(field.child(fieldType), timestampZone)
		case kind != kindBinaryView && kind != kindTextView:
		case field.Offset(fieldDictionary) == 0:
			views.inRows++
		default:
			views.inDictionary = 1
		}
	}
	return views, nil
}

func checkBatchHeader(header []byte, ofDictionary bool, views viewCounts) {
	// A header starts with its size. Since 2019, four bytes of 0xFF stand before that.
	switch binary.LittleEndian.Uint32(header) {
	case 0:
		panic(errFeatherClaims)
	case 0xFFFFFFFF:
		header = header[4:]
	}
	message := rootTable(header[4:])
	var c claims
	c.addNotes(message, messageNotes)
	batch, wanted := message.child(messageHeader), views.inRows
	if ofDictionary {
		batch, wanted = batch.child(dictionaryBatch), views.inDictionary
	}
	start, length := batch.list(batchBufferCounts)
	if start == 0 {
		return
	}
	for i := range max(length, wanted) { // the library reads on past the end of this list
		c.add(batch.GetUint64(start+i*flatbuffers.SizeUint64), 0)
	}
}
