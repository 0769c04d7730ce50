package graph

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

// schema is the GraphQL schema, with what checking a query against it takes.
type schema struct {
	*ast.Schema
	facts map[*ast.FieldDefinition]fieldFacts
	// passes are the rules of validation. The dearest comes last, for documents that are otherwise right.
	passes [][]validator.RuleFunc
}

func newSchema(parsed *ast.Schema) *schema {
	// gqlgen offers @defer on every schema, but a plain HTTP answer would give null for deferred fields.
	served := *parsed
	served.Directives = maps.Clone(served.Directives)
	delete(served.Directives, "defer")

	dearest := rules.OverlappingFieldsCanBeMergedRule
	others := rules.NewDefaultRules().GetInner()
	delete(others, dearest.Name)
	first := []validator.RuleFunc{detachLiterals}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		first = append(first, others[name])
	}
	return &schema{&served, factsOf(&served), [][]validator.RuleFunc{first, {dearest.RuleFunc}}}
}

// document is a query text that has been parsed, measured and validated.
type document struct {
	*ast.QueryDocument
	text  string
	plans map[*ast.OperationDefinition]*plan
	bytes int // that it takes in memory
}

func (s *schema) parse(text string) (*document, error) {
	const bytesPerToken = 200
	source := &ast.Source{Input: strings.Clone(text)} // the text is a part of the request's body
	tokens, err := checkTokens(source)
	if err != nil {
		return nil, err
	}
	d := &document{text: source.Input, bytes: 2*len(text) + bytesPerToken*tokens}
	if d.QueryDocument, err = parser.ParseQuery(source); err != nil {
		return nil, err
	}
	if len(d.Operations) == 0 {
		return nil, gqlerror.Errorf("no operation provided")
	}
	if d.plans, err = s.measure(d.QueryDocument); err != nil {
		return nil, err
	}
	for _, pass := range s.passes {
		if errs := s.validate(d.QueryDocument, pass); len(errs) > 0 {
			return nil, errs
		}
	}
	return d, nil
}

// checkTokens bounds what the parser recurses into, and what validation compares and quotes.
func checkTokens(source *ast.Source) (count int, _ error) {
	var parentheses, valueDepth int
	for scanner := lexer.New(source); ; count++ {
		token, err := scanner.ReadToken()
		if err != nil {
			return count, err
		}
		switch kind := token.Kind; {
		case kind == lexer.EOF:
			return count, nil
		case kind == lexer.ParenL:
			parentheses++
		case kind == lexer.ParenR:
			parentheses--
		case parentheses > 0 && (kind == lexer.BraceL || kind == lexer.BracketL):
			valueDepth++
		case parentheses > 0 && (kind == lexer.BraceR || kind == lexer.BracketR):
			valueDepth--
		}
		switch {
		case count >= quota.MaxTokens:
			return count, apierr.Errorf(apierr.LimitExceeded, "the query has more than %d tokens", quota.MaxTokens)
		case token.Kind == lexer.Name && len(token.Value) > quota.MaxNameBytes:
			return count, apierr.Errorf(apierr.LimitExceeded, "the query has a name or an alias longer than %d bytes", quota.MaxNameBytes)
		case valueDepth > quota.MaxValueDepth:
			return count, apierr.Errorf(apierr.LimitExceeded, "the query has a value that nests more than %d levels deep", quota.MaxValueDepth)
		}
	}
}

var errEnoughErrors = errors.New("validation has found enough errors")

// validate is gqlparser's Validate, but stops at a few errors: each costs a search for what may have been
// meant. Its walk has no way out but a panic.
func (s *schema) validate(document *ast.QueryDocument, pass []validator.RuleFunc) (errs gqlerror.List) {
	defer func() {
		if len(errs) == quota.MaxValidationErrors {
			_ = recover()
		}
	}()
	report := func(options ...validator.ErrorOption) {
		err := new(gqlerror.Error)
		for _, option := range options {
			option(err)
		}
		errs = append(errs, err)
		if len(errs) == quota.MaxValidationErrors {
			panic(errEnoughErrors)
		}
	}
	observers := new(validator.Events)
	for _, rule := range pass {
		rule(observers, report)
	}
	validator.Walk(s.Schema, document, observers)
	return errs
}

// detachLiterals copies values out of the query's text. A greeting stays in the cache of packets, and
// would keep the whole text there with it.
func detachLiterals(observers *validator.Events, _ validator.AddErrFunc) {
	observers.OnValue(func(walker *validator.Walker, value *ast.Value) {
		if walker.CurrentOperation != nil {
			value.Raw = strings.Clone(value.Raw)
		}
	})
}
