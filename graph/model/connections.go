// Package model binds to the schema what the domain's types cannot bind by name.
package model

import "hongbao/internal/packet"

// gqlgen binds a generic type only through a name.
//
//nolint:revive // each is the schema's type of the same name
type (
	PacketConnection = packet.Page[packet.Packet]
	PacketEdge       = packet.Edge[packet.Packet]
	RecordConnection = packet.Page[packet.Record]
	RecordEdge       = packet.Edge[packet.Record]
	EntryConnection  = packet.Page[packet.Entry]
	EntryEdge        = packet.Edge[packet.Entry]
	EventConnection  = packet.Page[packet.Event]
	EventEdge        = packet.Edge[packet.Event]
)
