package llm

import (
	"context"

	"github.com/sashabaranov/go-openai"
)

const (
	embeddingBytesMax = 8 << 20
	dimensionsMax     = 8192
)

// Embed returns a vector for each text, all of one length. The client's models
// must be embedding models, and since vectors of two models cannot be compared,
// it should have only one.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	_, err := c.withFallbacks(ctx, func(ctx context.Context, x *exchange) error {
		x.bytesMax = embeddingBytesMax
		resp, err := x.api().CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{
			Input: texts, Model: openai.EmbeddingModel(x.server.Model),
		})
		if err != nil {
			return err
		}
		clear(vectors)
		for i, item := range resp.Data {
			if item.Index > 0 { // Gemini leaves it out
				i = item.Index
			}
			if i < len(vectors) {
				vectors[i] = item.Embedding
			}
		}
		for _, vector := range vectors {
			if len(vector) == 0 || len(vector) > dimensionsMax || len(vector) != len(vectors[0]) {
				return &fault{text: "the server did not give one vector for each text; check llm.embedding.model"}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return vectors, nil
}
