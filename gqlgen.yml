schema:
  - schema.graphqls

exec:
  filename: graph/generated.go
  package: graph

model:
  filename: graph/model/generated.go
  package: model

# Types are bound to the domain's own, and resolvers are written by hand, one
# file for each noun: the executor is all that is generated.
autobind:
  - hongbao/internal/money
  - hongbao/internal/packet

omit_complexity: true # graph/measure.go counts instead
omit_root_models: true
omit_slice_element_pointers: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true

models:
  Amount: { model: hongbao/graph/model.Amount }
  ID: { model: hongbao/graph/model.ID }
  Int: { model: github.com/99designs/gqlgen/graphql.Int }
  Metadata: { model: hongbao/graph/model.Metadata }
  Time: { model: hongbao/graph/model.Time }

  CampaignState: { model: hongbao/graph/model.CampaignState }
  DrawStatus: { model: hongbao/internal/campaign.Status }
  LimitPeriod: { model: hongbao/graph/model.LimitPeriod }
  RoundState: { model: hongbao/internal/campaign.RoundState }
  ErrorCode: { model: hongbao/internal/apierr.Code }
  EntryKind: { model: hongbao/graph/model.EntryKind }
  Ranking: { model: hongbao/graph/model.Ranking }
  Funding: { model: hongbao/graph/model.Funding }
  PacketKind: { model: hongbao/graph/model.Kind }
  PacketState: { model: hongbao/graph/model.State }

  GrabPacketInput: { model: hongbao/internal/service.GrabInput }
  Node: { model: hongbao/internal/service.Node }
  PageInfo: { model: hongbao/internal/paging.PageInfo }
  Period: { model: hongbao/internal/paging.Period }
  PacketFilter: { model: hongbao/internal/packet.Filter }
  SendPacketInput: { model: hongbao/internal/packet.SendInput }

  Packet:
    fields:
      id: { fieldName: PublicID }
      groupId: { fieldName: Group }
      idempotencyKey: { resolver: true }
      grabbedAmount: { resolver: true }
      remainingAmount: { resolver: true }
  Record:
    fields:
      attempt: { fieldName: DrawAttempt }

  AddRoundInput: { model: hongbao/internal/campaign.AddRoundInput }
  CreateCampaignInput: { model: hongbao/internal/campaign.Input }
  DrawInput: { model: hongbao/internal/service.DrawInput }
  LimitInput: { model: hongbao/internal/campaign.Limit }
  PrizeInput: { model: hongbao/internal/campaign.PrizeInput }
  RoundInput: { model: hongbao/internal/campaign.RoundInput }
  TopUpPrizeInput: { model: hongbao/internal/campaign.TopUpInput }

  Action: { model: hongbao/internal/staff.Action }
  RevokeRecordInput: { model: hongbao/internal/service.RevokeInput }
  Role: { model: hongbao/graph/model.Role }
  User: { model: hongbao/internal/staff.User }
  Viewer:
    model: hongbao/internal/access.Caller
    fields:
      id: { fieldName: Subject }
  Entry:
    fields:
      actor: { resolver: true }

  Activity: { model: hongbao/internal/staff.Activity }
  ActivityStep: { model: hongbao/internal/staff.ActivityStep }
  Health: { model: hongbao/internal/staff.Health }
  Overview: { model: hongbao/internal/service.Overview }
  Trouble: { model: hongbao/internal/staff.Trouble }

  CampaignTotal: { model: hongbao/internal/campaign.Total }
  DrawResult: { model: hongbao/internal/campaign.DrawResult }
  Limit: { model: hongbao/internal/campaign.Limit }
  Campaign:
    model: hongbao/internal/campaign.Campaign
    fields:
      id: { fieldName: PublicID }
      groupId: { fieldName: Group }
      limits: { fieldName: LimitList }
      rounds: { resolver: true }
  Round:
    model: hongbao/internal/campaign.RoundView
    fields:
      prizes: { fieldName: PrizeViews }
  Prize:
    model: hongbao/internal/campaign.PrizeView
    fields:
      releasedCount: { resolver: true }
      remainingAmount: { resolver: true }
      wonAmount: { resolver: true }

  ActionConnection: { model: hongbao/graph/model.ActionConnection }
  ActionEdge: { model: hongbao/graph/model.ActionEdge }
  CampaignConnection: { model: hongbao/graph/model.CampaignConnection }
  CampaignEdge: { model: hongbao/graph/model.CampaignEdge }
  EntryConnection: { model: hongbao/graph/model.EntryConnection }
  EntryEdge: { model: hongbao/graph/model.EntryEdge }
  EventConnection: { model: hongbao/graph/model.EventConnection }
  EventEdge: { model: hongbao/graph/model.EventEdge }
  PacketConnection: { model: hongbao/graph/model.PacketConnection }
  PacketEdge: { model: hongbao/graph/model.PacketEdge }
  RecordConnection: { model: hongbao/graph/model.RecordConnection }
  RecordEdge: { model: hongbao/graph/model.RecordEdge }
  RoundConnection: { model: hongbao/graph/model.RoundConnection }
  RoundEdge: { model: hongbao/graph/model.RoundEdge }
