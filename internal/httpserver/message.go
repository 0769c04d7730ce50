package httpserver

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/goccy/go-json"

	"hongbao/graph"
	"hongbao/internal/quota"
)

// The types of message that a graphql-transport-ws client sends.
const (
	initType      = "connection_init"
	pingType      = "ping"
	pongType      = "pong"
	subscribeType = "subscribe"
	completeType  = "complete"
)

const (
	ackMessage  = `{"type":"connection_ack"}`
	pongMessage = `{"type":"pong"}`
)

// message is one from a client.
type message struct {
	kind, id      string
	authorization string        // of connection_init
	request       graph.Request // of subscribe
}

// decodeMessage refuses what the protocol calls an invalid message.
func decodeMessage(text []byte) (message, error) {
	var wire struct {
		ID      string `json:"id"`
		Type    string `json:"type"`
		Payload any    `json:"payload"`
	}
	if err := decodeJSON("the message", text, &wire); err != nil {
		return message{}, err
	}
	m := message{kind: wire.Type, id: wire.ID}
	payload, err := asObject("`payload`", wire.Payload)
	switch {
	case err != nil:
	case m.kind == pingType || m.kind == pongType:
	case m.kind == initType:
		m.authorization = authorizationIn(payload)
	case m.kind != subscribeType && m.kind != completeType:
		err = fmt.Errorf("a client sends no message of type %.40q", m.kind)
	case m.id == "" || len(m.id) > quota.MaxNameBytes:
		err = fmt.Errorf("a %s message needs an `id` of 1 to %d bytes", m.kind, quota.MaxNameBytes)
	case m.kind == subscribeType:
		m.request, err = requestIn(payload)
	}
	return m, err
}

func authorizationIn(payload map[string]any) string {
	capital, _ := payload["Authorization"].(string)
	small, _ := payload["authorization"].(string)
	return cmp.Or(capital, small)
}

func requestIn(payload map[string]any) (graph.Request, error) {
	query, queryIsText := payload["query"].(string)
	name, nameIsText := payload["operationName"].(string)
	if !queryIsText && payload["query"] != nil || !nameIsText && payload["operationName"] != nil {
		return graph.Request{}, errors.New("`query` and `operationName` must be strings")
	}
	return parameters{query, name, payload["variables"], payload["extensions"]}.request()
}

// envelope writes the server's messages about one operation.
type envelope struct {
	id    string
	start string // of each message, up to its type
}

func newEnvelope(id string) envelope {
	quoted, _ := json.Marshal(id)
	return envelope{id, `{"id":` + string(quoted) + `,"type":`}
}

func (e envelope) next(answer graph.Answer) []byte {
	return answer.JSON(e.start+`"next","payload":`, "}")
}

func (e envelope) error(answer graph.Answer) []byte {
	return []byte(e.start + `"error","payload":` + string(answer.Errors) + "}")
}

func (e envelope) complete() []byte { return []byte(e.start + `"complete"}`) }
