package quota

import "math"

// Demand is what an operation asks of the server: the most that it can, or what it did.
type Demand struct {
	Fields   int64 // and rows read for a page
	Items    int64 // objects in lists, and fields with a resolver: gqlgen starts a goroutine for each
	Listings int64 // fields that make a database query of their own
	Bytes    int64 // of the answer
	Input    int64 // bytes of arguments, which gqlgen decodes again at each use
}

// Plus is the demand with another, so many times over. It stops far above every limit, and never overflows.
func (d Demand) Plus(other Demand, times int64) Demand {
	return Demand{
		Fields:   min(d.Fields+times*other.Fields, math.MaxInt32),
		Items:    min(d.Items+times*other.Items, math.MaxInt32),
		Listings: min(d.Listings+times*other.Listings, math.MaxInt32),
		Bytes:    min(d.Bytes+times*other.Bytes, math.MaxInt32),
		Input:    min(d.Input+times*other.Input, math.MaxInt32),
	}
}

func (d Demand) cost() int64 { return d.Fields + itemCost*d.Items + listingCost*d.Listings }

// work is the cost with that of decoding the arguments and writing the answer.
func (d Demand) work() int64 { return d.cost() + (d.Input+d.Bytes)/answerBytesPerCost }

// memory is what building the answer takes. Its buffer grows by doubling.
func (d Demand) memory() int64 {
	const fieldBytes, goroutineBytes = 200, 4 << 10
	return fieldBytes*d.Fields + goroutineBytes*d.Items + 2*d.Bytes + 4*d.Input
}

func (d Demand) light() bool { return d.cost() <= lightCost && d.memory() <= lightMemory }
