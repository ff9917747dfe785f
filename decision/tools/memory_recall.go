package tools

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"zqagent/internal/lists"
	"zqagent/statemgr"
)

const (
	// batchMax keeps a call within what small servers take at once.
	batchMax = 32
	// queriesKept is enough for every setup of several tokens.
	queriesKept = 256
	// restAfterFault keeps a broken server from slowing every decision.
	restAfterFault = 10 * time.Minute
)

// Embedder turns texts into vectors, one each.
type Embedder interface {
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Recall ranks memories by their embeddings. When it is nil, or its embedder
// fails, it ranks them by their words. It is safe for concurrent use.
type Recall struct {
	embedder Embedder
	store    statemgr.VectorStore
	warn     func(error)

	mu        sync.Mutex
	vectors   map[string][]float32 // of memories, as stored
	queries   map[string][]float32
	notBefore time.Time
}

// NewRecall returns a Recall that keeps its vectors in the store. warn, which
// may be nil, is told why a ranking fell back to words.
func NewRecall(embedder Embedder, store statemgr.VectorStore, warn func(error)) *Recall {
	return &Recall{embedder: embedder, store: store, warn: warn, queries: map[string][]float32{}}
}

// Top returns the n items that are most relevant to the query, the best first.
// items must be all the memories, since the vectors of any others are dropped.
func (r *Recall) Top(ctx context.Context, items []MemoryItem, q MemoryQuery, n int) []MemoryItem {
	scores := r.similarities(ctx, items, q.Text)
	if scores == nil {
		scores = lexical(items, q)
	}
	return best(items, scores, math.Inf(-1), n)
}

// Search is Top, except that a ranking by words leaves out what shares none.
func (r *Recall) Search(ctx context.Context, items []MemoryItem, query string, n int) []MemoryItem {
	if scores := r.similarities(ctx, items, query); scores != nil {
		return best(items, scores, 0, n)
	}
	return MemoryMatch(items, query, n)
}

func (r *Recall) similarities(ctx context.Context, items []MemoryItem, query string) []float64 {
	if r == nil || len(items) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().Before(r.notBefore) {
		return nil
	}
	scores, err := r.compare(ctx, items, query)
	if err != nil && ctx.Err() == nil {
		r.notBefore = time.Now().Add(restAfterFault)
		if r.warn != nil {
			r.warn(err)
		}
	}
	return scores
}

func (r *Recall) compare(ctx context.Context, items []MemoryItem, query string) ([]float64, error) {
	names, texts := make([]string, len(items)), make(map[string]string, len(items))
	for i, item := range items {
		sum := sha256.Sum256([]byte(r.embedder.Name() + "\n" + item.Text))
		names[i] = hex.EncodeToString(sum[:12])
		texts[names[i]] = item.Text
	}
	if err := r.catchUp(ctx, texts); err != nil {
		return nil, err
	}
	if r.queries[query] == nil {
		vectors, err := r.embedder.Embed(ctx, []string{query})
		if err != nil {
			return nil, err
		}
		if len(r.queries) >= queriesKept {
			clear(r.queries)
		}
		r.queries[query] = unit(vectors[0])
	}
	asked, scores := r.queries[query], make([]float64, len(items))
	for i, name := range names {
		vector := r.vectors[name]
		if len(vector) != len(asked) {
			clear(r.vectors)
			clear(r.queries)
			return nil, errors.New("the embedding model's vectors have changed in length, and will be computed again")
		}
		var dot float32
		for k, x := range vector {
			dot += x * asked[k]
		}
		scores[i] = float64(dot)
	}
	return scores, nil
}

// catchUp makes sure of a vector for each text, and of no others.
func (r *Recall) catchUp(ctx context.Context, texts map[string]string) error {
	if r.vectors == nil {
		stored, err := r.store.Vectors(ctx)
		if err != nil {
			return err
		}
		r.vectors = map[string][]float32{}
		for name, data := range stored {
			r.vectors[name] = make([]float32, len(data)/4)
			_, _ = binary.Decode(data, binary.LittleEndian, r.vectors[name]) // it is long enough
		}
	}
	var missing []string
	keep := make(map[string]bool, len(texts))
	for name := range texts {
		keep[name] = true
		if r.vectors[name] == nil {
			missing = append(missing, name)
		}
	}
	maps.DeleteFunc(r.vectors, func(name string, _ []float32) bool { return !keep[name] })
	slices.Sort(missing)
	for names := range slices.Chunk(missing, batchMax) {
		batch, added := lists.Map(names, func(name string) string { return texts[name] }), map[string][]byte{}
		vectors, err := r.embedder.Embed(ctx, batch)
		if err != nil {
			return err
		}
		for i, name := range names {
			r.vectors[name] = unit(vectors[i])
			added[name], _ = binary.Append(nil, binary.LittleEndian, r.vectors[name]) // floats always encode
		}
		if err := r.store.PutVectors(ctx, added, keep); err != nil {
			return err
		}
	}
	return nil
}

// unit scales a vector to length 1, so that a dot product is a cosine.
func unit(vector []float32) []float32 {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	scaled := make([]float32, len(vector))
	for i := 0; i < len(vector) && squares > 0; i++ {
		scaled[i] = float32(float64(vector[i]) / math.Sqrt(squares))
	}
	return scaled
}
