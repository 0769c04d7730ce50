package stage

// The names of the designs that targets refer to.
const (
	Hongbao    = "hongbao"
	DurableLua = "durable-lua"
	BareLua    = "bare-lua"
	Empty      = "empty"
)

// Design is Hongbao or one of its rivals.
type Design struct {
	Name, Title string
	// MaxRate sizes the users and packets prepared for a run. A design that is faster ends early.
	MaxRate int
	// KeepsShares and KeepsWallets say how much of the money there is to check.
	KeepsShares, KeepsWallets bool
}

// Designs lists every design, in the order of a round.
var Designs = []Design{
	{Hongbao, "Hongbao", 80_000, true, true},
	{DurableLua, "Lua script, then one commit", 25_000, true, true},
	{BareLua, "Lua script, nothing stored", 40_000, true, false},
	{Empty, "Empty resolver, plain gqlgen", 60_000, false, false},
	{"watch", "One WATCH per request, then commit", 15_000, true, true},
	{"row-lock", "Postgres row lock", 15_000, true, true},
	{"redis-lock", "Redis lock, database written later", 20_000, true, true},
}

// DesignNames returns the names of all Designs.
func DesignNames() []string {
	var names []string
	for _, design := range Designs {
		names = append(names, design.Name)
	}
	return names
}
