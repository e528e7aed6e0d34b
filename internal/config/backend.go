package config

// Backend is a server that the operator lists. What is left out comes from its
// preset, so a zero value or a nil pointer means "not given".
type Backend struct {
	ID        string   `json:"id" doc:"Name by which backend, tools.backend and a tool call choose this server."`
	Preset    string   `json:"preset" enum:"typesafe openrouter vercel databricks jeff ollama deepseek" doc:"Known server whose address, model and limits fill what is left out."`
	Channel   string   `json:"channel" enum:"systemone openai" doc:"Protocol: System One, or OpenAI-compatible chat."`
	BaseURL   string   `json:"baseUrl" format:"url" doc:"Address of the server."`
	Model     string   `json:"model" doc:"Model to ask."`
	APIKeyEnv *string  `json:"apiKeyEnv" format:"variable" doc:"Variable that holds its key. If empty, no key is sent."`
	Kinds     []string `json:"kinds" enum:"noul choice score box" doc:"Kinds of question that it answers."`
	Auth      string   `json:"auth" enum:"none bearer basic" doc:"How the key is sent. With basic, the key is user:password, or else the password of a user named token."`

	MaxQuestions     int `json:"maxQuestions" range:"1 10000" doc:"Most questions in one request."`
	MaxOptions       int `json:"maxOptions" range:"2 255" doc:"Most options of a choice."`
	MaxStateChars    int `json:"maxStateChars" range:"100 10000000" doc:"Most characters in the state."`
	MaxRequestTokens int `json:"maxRequestTokens" range:"500 2000000" doc:"Most input tokens in one request, by our estimate."`
	MaxTokens        int `json:"maxTokens" range:"16 1000000" doc:"Most tokens that a chat model may write, its thinking included."`

	Concurrency int  `json:"concurrency" range:"1 256" doc:"Requests in flight at once."`
	MaxQueue    *int `json:"maxQueue" range:"0 10000" doc:"Judgments that may wait for their turn; more are refused as busy."`
	TimeoutMs   int  `json:"timeoutMs" range:"100 600000" doc:"Longest time for one judgment, with its queueing and retries."`
	Retries     *int `json:"retries" range:"0 10" doc:"Further attempts after a temporary failure."`

	Layout      string `json:"layout" enum:"question state" doc:"Where a passage to be rated goes: inside its own question, or in the shared state."`
	Compression string `json:"compression" enum:"off gzip zstd" doc:"Compression of large requests."`
}
