// Package notify tells an operator what the agent does, through chat services
// and webhooks, and takes commands from one Telegram chat. Nothing that the
// trading loop calls here waits for a network, and no error holds a URL.
package notify

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"zqagent/internal/lists"
)

// Event says what kind of thing a Message reports.
type Event string

// The events, as a webhook receives them.
const (
	Fill      Event = "fill"
	Reorg     Event = "reorg"
	Halt      Event = "halt"
	Resumed   Event = "resumed"
	Alert     Event = "alert"
	Recovered Event = "recovered"
	Budget    Event = "budget"
	Summary   Event = "summary"
	Test      Event = "test"
	Approval  Event = "approval"
	Expired   Event = "expired"
	Reload    Event = "reload"
	reply     Event = "reply"
)

// Message is one thing to tell. Its JSON is what a webhook receives. Its text
// must hold no secret, and is never taken for markup.
type Message struct {
	Time  time.Time `json:"time"`
	Agent string    `json:"agent"`
	Event Event     `json:"event"`
	// Key is the same for an alert and its recovery, and for a fill and its reorg.
	Key  string `json:"key,omitempty"`
	Text string `json:"text"`
	// Data has exact figures, for programs.
	Data any `json:"data,omitempty"`
	// Repeats counts the same message's further arrivals while it waited.
	Repeats int `json:"repeats,omitempty"`
}

// destination tells one place that takes messages from another.
type destination struct {
	// setting names the service in errors.
	setting     string
	url, chatID string
}

// Service is a place that takes messages, with its limits.
type Service struct {
	destination
	// spacing is the least time between two posts.
	spacing time.Duration
	// bytesMax bounds a post's escaped text. No service counts a character as
	// more than its bytes.
	bytesMax int
	escape   func(string) string
	// body wraps the text of one or more messages. Without it each message is
	// posted alone, as its own JSON.
	body func(text string) any
	// withButtons adds buttons to such a body, where the service has them.
	withButtons func(body any, buttons [][2]string) any
}

// buttons are the answers that a message offers. Each is a label, and a command of at most 64 bytes
// without its slash.
func (s Service) buttons(m Message) [][2]string {
	q, ok := m.Data.(question)
	if !ok || !q.buttons || s.withButtons == nil {
		return nil
	}
	args := " " + q.ID[:18] + " " + q.agent
	return [][2]string{{"Approve", "approve" + args}, {"Reject", "reject" + args}}
}

// Setting returns the name of the setting that configures the service.
func (s Service) Setting() string { return s.setting }

func botURL(apiURL, token, method string) string {
	return strings.TrimRight(apiURL, "/") + "/bot" + token + "/" + method
}

// Telegram returns a bot's chat.
func Telegram(apiURL, token, chatID string) Service {
	spacing := time.Second
	if strings.HasPrefix(chatID, "-") {
		spacing = time.Minute / 20 // a group
	}
	return Service{
		destination: destination{"notify.telegram", botURL(apiURL, token, "sendMessage"), chatID},
		spacing:     spacing, bytesMax: 4096,
		escape: func(text string) string { return text },
		body: func(text string) any {
			// Even without a parse_mode, a link or /command in plain text can be
			// tapped. In a preformatted block it cannot.
			block := map[string]any{"type": "pre", "offset": 0, "length": len(utf16.Encode([]rune(text)))}
			return map[string]any{
				"chat_id": json.Number(chatID), "text": text, "entities": []any{block},
				"link_preview_options": map[string]bool{"is_disabled": true},
			}
		},
		withButtons: func(body any, buttons [][2]string) any {
			row := lists.Map(buttons, func(b [2]string) any {
				return map[string]string{"text": b[0], "callback_data": b[1]}
			})
			body.(map[string]any)["reply_markup"] = map[string]any{"inline_keyboard": [][]any{row}}
			return body
		},
	}
}

// discordNoEmbeds is the message flag SUPPRESS_EMBEDS.
const discordNoEmbeds = 1 << 2

// Discord returns a Discord webhook.
func Discord(url string) Service {
	var pairs []string
	for _, markup := range "\\*_~`|<>#[]" {
		pairs = append(pairs, string(markup), `\`+string(markup))
	}
	return Service{
		destination: destination{"notify.discord_url", url, ""},
		spacing:     time.Second, bytesMax: 2000, escape: strings.NewReplacer(pairs...).Replace,
		body: func(text string) any {
			return map[string]any{
				"content": text, "allowed_mentions": map[string]any{"parse": []string{}}, "flags": discordNoEmbeds,
			}
		},
	}
}

// Slack returns a Slack incoming webhook.
func Slack(url string) Service {
	return Service{
		destination: destination{"notify.slack_url", url, ""}, spacing: time.Second, bytesMax: 3999,
		escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
		body: func(text string) any {
			return map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
		},
	}
}

// Webhook returns a URL that takes each Message as JSON.
func Webhook(url string) Service {
	return Service{destination: destination{"notify.webhook_url", url, ""}, spacing: 20 * time.Millisecond}
}

// fit escapes text, and cuts it to the limit between characters, never within
// an escape.
func (s Service) fit(text string) string {
	const cut = "…"
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if whole := s.escape(text); len(whole) <= s.bytesMax {
		return whole
	}
	var kept strings.Builder
	for _, r := range text {
		escaped := s.escape(string(r))
		if kept.Len()+len(escaped)+len(cut) > s.bytesMax {
			break
		}
		kept.WriteString(escaped)
	}
	return kept.String() + cut
}

// pack returns the next post, and how many of the messages it carries.
func (s Service) pack(waiting []Message, now time.Time) (body any, n int) {
	if s.body == nil {
		return waiting[0], 1
	}
	text := s.fit(waiting[0].line(now))
	if buttons := s.buttons(waiting[0]); buttons != nil {
		return s.withButtons(s.body(text), buttons), 1 // alone, so that it is plain what they answer
	}
	for n = 1; n < len(waiting) && s.buttons(waiting[n]) == nil; n++ {
		more := text + "\n" + s.fit(waiting[n].line(now))
		if len(more) > s.bytesMax {
			break
		}
		text = more
	}
	return s.body(text), n
}
