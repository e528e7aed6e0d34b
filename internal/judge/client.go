package judge

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dsh-jev-sidecar/internal/judge/redact"
)

// Client asks one backend. It is an Asker, and every error that it returns is an *Error.
type Client struct {
	Outbound Outbound

	pool    *Pool
	profile Profile
	key     string
	budget  Budget
	masker  *redact.Masker
	// unusable is why the backend cannot be asked, with a key or without.
	unusable error

	// These serve the wait for the values of credential files, in values.go.
	roots        []string
	startLook    sync.Once
	looked       <-chan struct{}
	maskPatience time.Duration
	tooLate      atomic.Bool
}

// Plan is what a judgment would send if nothing were cached.
type Plan struct {
	Bodies []jsontext.Value
	// Tokens is an estimate; Bytes is before compression.
	Tokens, Bytes, Masked int
}

// Model is a model that a backend offers.
type Model struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	ReleaseDate string `json:"release_date,omitempty"`
}

type cachedResponse struct {
	Response
	at time.Time
}

// Profile returns the backend's profile.
func (c *Client) Profile() Profile { return c.profile }

// Bar makes every method of a new client fail for a reason that only its maker knows.
func (c *Client) Bar(reason error) { c.unusable = AsError(reason) }

// Mask hides the secrets in a whole document and keeps its lines where they are.
func (c *Client) Mask(text string) string {
	_ = c.awaitValues(context.Background(), c.maskPatience) // If that fails, so does every attempt to send.
	masked, _ := c.masker.Text(text)
	return masked
}

// Ready returns what stands in the way of any judgment, such as a missing key. It uses no network.
func (c *Client) Ready() error {
	name := c.profile.KeyName
	switch {
	case c.unusable != nil:
		return c.unusable
	case c.key == "" && name != "" && !c.profile.KeyOptional:
		return &Error{Fault: NoKey, KeyName: name, Detail: name + " is not set"}
	case strings.ContainsFunc(c.key, func(r rune) bool { return r < ' ' || r > '~' }):
		return &Error{Fault: Unauthorized, KeyName: name, Detail: "the key holds a line break or a character that is not ASCII"}
	}
	return nil
}

// Ask answers all of a request's questions at once. It refuses oversize input and never cuts it.
func (c *Client) Ask(ctx context.Context, request Request) (Response, error) {
	response := Response{Receipt: c.receipt(request.Model)}
	if err := c.Ready(); err != nil {
		return response, err
	}
	sealed, err := c.prepare(ctx, request)
	if err != nil {
		return response, err
	}
	response.Masked = sealed.masked
	server := c.server()
	var key digest
	if request.MaxAge > 0 {
		key = digestOf(server.id, c.profile.encode(sealed, c.profile.firstStyle).JSON())
		hit, ok := c.pool.responses.Get(key)
		if ok && time.Since(hit.at) <= request.MaxAge && hit.Model == server.version(response.RequestedModel) {
			response.Answers, response.Unexpected = slices.Clone(hit.Answers), hit.Unexpected
			response.Model, response.LongContext, response.Cached = hit.Model, hit.LongContext, true
			return response, nil
		}
	}
	err = c.judge(ctx, &response.Receipt, sealed.tokens(), func(ctx context.Context, j *judgment) error {
		got, err := j.ask(ctx, sealed)
		if request.LongContext && c.profile.LongContextTokens > 0 && !sealed.longContext && Is(err, RequestTooLarge) {
			sealed.longContext = true // The estimate was too low.
			got, err = j.ask(ctx, sealed)
		}
		response.Answers, response.Unexpected, response.LongContext = got.answers, got.unexpected, sealed.longContext
		return err
	})
	if err == nil && request.MaxAge > 0 && !slices.ContainsFunc(response.Answers, func(a Answer) bool { return a.Kind == "" || a.Unsound }) {
		kept := response
		kept.Answers = slices.Clone(response.Answers)
		c.pool.responses.Add(key, cachedResponse{kept, time.Now()})
	}
	return response, err
}

// PlanAsk checks a request and returns what Ask would send. It needs no key.
func (c *Client) PlanAsk(request Request) (Plan, error) {
	sealed, err := c.prepare(context.Background(), request)
	if err != nil {
		return Plan{}, err
	}
	return c.plan(sealed.masked, sealed), nil
}

func (c *Client) plan(masked int, requests ...*sealedRequest) Plan {
	plan := Plan{Masked: masked}
	for _, request := range requests {
		body := c.profile.encode(request, c.profile.firstStyle).JSON()
		plan.Bodies = append(plan.Bodies, jsontext.Value(body))
		plan.Tokens += request.tokens()
		plan.Bytes += len(body)
	}
	return plan
}

// Check tests the connection, the key, the credit and the model with the
// smallest real judgment, about 280 tokens. It tries a paused backend too.
func (c *Client) Check(ctx context.Context) (Receipt, error) {
	if err := c.Ready(); err != nil {
		return c.receipt(""), err
	}
	c.server().resume()
	c.roots = nil // What is sent here is our own.
	question := Question{ID: "check", Kind: Noul, Instructions: Text("Is this a greeting?")}
	if !slices.Contains(c.profile.Kinds, Noul) {
		question.Kind, question.Options = c.profile.Kinds[0], []Option{{"0", Text("no")}, {"1", Text("yes")}}
	}
	response, err := c.Ask(ctx, Request{State: Text("Hello."), Questions: []Question{question}})
	if err == nil && response.Answers[0].Kind == "" {
		err = Errorf(Malformed, "the answer was unreadable")
	}
	return response.Receipt, err
}

// Models lists what the backend offers. TypeSafe lists only its aliases.
func (c *Client) Models(ctx context.Context) ([]Model, error) {
	if err := c.Ready(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.profile.Limits.Timeout)
	defer cancel()
	got, err := c.roundTrip(ctx, httpRequest{method: http.MethodGet, url: c.profile.modelsURL()})
	if err != nil {
		return nil, err
	}
	var listing struct {
		Models []Model `json:"models"`
		Data   []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if json.Unmarshal(got.body, &listing) != nil || listing.Models == nil && listing.Data == nil {
		return nil, Errorf(Malformed, "the reply is not a list of models")
	}
	if len(listing.Models) == 0 {
		for _, model := range listing.Data {
			listing.Models = append(listing.Models, Model{Name: model.ID})
		}
	}
	return listing.Models, nil
}

// Warm opens the connection in the background, so that the next judgment does
// not wait for a handshake. It sends no content, and does nothing without a
// key, while the backend is paused, or when the connection was just used.
func (c *Client) Warm() {
	const stillWarm, patience = 20 * time.Second, 10 * time.Second
	if c.Ready() != nil {
		return
	}
	server := c.server()
	last := server.lastUsed.Load()
	if time.Since(time.Unix(0, last)) < stillWarm || server.paused(0) != nil || !server.lastUsed.CompareAndSwap(last, time.Now().UnixNano()) {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(c.pool.background, patience)
		defer cancel()
		// The masker and the compressor each take a few milliseconds to build their tables, once.
		compressed(c.profile.Compression, []byte(c.masker.SealText("key = token(password)").JSON()))
		// Any reply has done the job.
		_, _ = c.roundTrip(ctx, httpRequest{method: http.MethodHead, url: c.profile.modelsURL()})
	}()
}
