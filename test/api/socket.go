package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// The subscriptions of the schema, for Socket.Subscribe and Client.Stream.
const (
	PacketUpdated = `subscription($id: ID!) { result: packetUpdated(id: $id) { ` + PacketFields + ` } }`
	PacketSent    = `subscription($groupId: ID!) { result: packetSent(groupId: $groupId) { ` + PacketFields + ` } }`
	// CampaignUpdated leaves out the rounds.
	CampaignUpdated = `subscription($id: ID!) { result: campaignUpdated(id: $id) { ` + CampaignFields + ` } }`
)

// Socket is a graphql-transport-ws connection. When the server closes it, websocket.CloseStatus
// of the error from Dial or Next gives the status.
type Socket struct {
	Conn *websocket.Conn
}

// Message is a frame of the protocol.
type Message struct {
	ID      string          `json:"id,omitzero"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitzero"`
}

// Connect opens a socket without initialising it.
func (c Client) Connect(ctx context.Context) (*Socket, error) {
	options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}
	conn, _, err := websocket.Dial(ctx, c.URL+"/query", options) //nolint:bodyclose // The library owns the body.
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(16 << 20)
	return &Socket{conn}, nil
}

// Dial opens a socket, presents the token and waits for the acknowledgement.
func (c Client) Dial(ctx context.Context) (*Socket, error) {
	socket, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := socket.initialise(ctx, c.Token); err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

// Open dials a socket and starts one operation on it.
func (c Client) Open(ctx context.Context, query string, vars Vars) (*Socket, error) {
	socket, err := c.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if err := socket.Subscribe(ctx, "1", query, vars); err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

func (s *Socket) initialise(ctx context.Context, token string) error {
	payload := map[string]string{}
	if token != "" {
		payload["Authorization"] = "Bearer " + token
	}
	if err := write(ctx, s, "", "connection_init", payload); err != nil {
		return err
	}
	answer, err := s.Next(ctx)
	if err == nil && answer.Type != "connection_ack" {
		return fmt.Errorf("got %s %s in place of connection_ack", answer.Type, answer.Payload)
	}
	return err
}

// Subscribe starts an operation under an id that its messages will carry.
func (s *Socket) Subscribe(ctx context.Context, id, query string, vars Vars) error {
	return write(ctx, s, id, "subscribe", request{query, vars})
}

// Unsubscribe stops an operation.
func (s *Socket) Unsubscribe(ctx context.Context, id string) error {
	return wsjson.Write(ctx, s.Conn, Message{ID: id, Type: "complete"})
}

// Next waits for a message, answering pings on the way. The socket is closed if ctx ends first.
func (s *Socket) Next(ctx context.Context) (Message, error) {
	for {
		var message Message
		if err := wsjson.Read(ctx, s.Conn, &message); err != nil {
			return Message{}, err
		}
		switch message.Type {
		case "ping":
			if err := wsjson.Write(ctx, s.Conn, Message{Type: "pong"}); err != nil {
				return Message{}, err
			}
		case "pong":
		default:
			return message, nil
		}
	}
}

// Close drops the connection without a handshake.
func (s *Socket) Close() {
	_ = s.Conn.CloseNow()
}

// Packet decodes a message of PacketUpdated or PacketSent. For "complete" it returns io.EOF.
func (m Message) Packet() (Packet, error) { return Result[Packet](m) }

// Result decodes a message whose one root field has the alias "result". For "complete" it returns io.EOF.
func Result[T any](m Message) (T, error) {
	data, err := decodeMessage[aliased[T]](m)
	return data.Result, err
}

// NextCampaign waits for a message of campaignUpdated, under the alias "result". For "complete" it returns io.EOF.
func (s *Socket) NextCampaign(ctx context.Context) (Campaign, error) {
	message, err := s.Next(ctx)
	if err != nil {
		return Campaign{}, err
	}
	return Result[Campaign](message)
}

func callOverSocket[T any](ctx context.Context, c Client, query string, vars Vars) (none T, _ error) {
	socket, err := c.Open(ctx, query, vars)
	if err != nil {
		return none, err
	}
	defer socket.Close()
	message, err := socket.Next(ctx)
	if err != nil {
		return none, err
	}
	return decodeMessage[T](message)
}

func decodeMessage[T any](m Message) (none T, _ error) {
	var response Response
	var err error
	switch m.Type {
	case "next":
		err = json.Unmarshal(m.Payload, &response)
	case "error":
		err = json.Unmarshal(m.Payload, &response.Errors)
	case "complete":
		return none, io.EOF
	default:
		return none, fmt.Errorf("unexpected message %q", m.Type)
	}
	data, answered := Decode[T](response)
	return data, errors.Join(err, answered)
}

func write[P any](ctx context.Context, s *Socket, id, messageType string, payload P) error {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	return wsjson.Write(ctx, s.Conn, Message{ID: id, Type: messageType, Payload: encoded})
}
