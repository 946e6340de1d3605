package check

import (
	"cmp"

	"github.com/tablescope/tablescope/shared/config/document"
	"github.com/tablescope/tablescope/shared/tablediff"
)

// Match says how a table is compared with the one that its figure's To names.
type Match struct {
	// Source is as that of an Expect.
	Source  string            `json:"source,omitempty"`
	Options tablediff.Options `json:"options"`
	// Namesake is set if no table was named, so that one of the same name serves in any schema.
	Namesake bool `json:"namesake,omitempty"`
}

func readMatch(c *Check, s *settings) {
	c.Match, c.To = &Match{Source: s.file.readSource(s.get("source"))}, s.first("table").Text()
	c.Match.Namesake, c.To = c.To == "", cmp.Or(c.To, c.Table)
	o := &c.Match.Options
	o.Key, o.NoKey, o.Columns, o.Ignore = readValues(s.get("key")), s.get("no_key").Bool(false), readValues(s.get("columns")), readValues(s.get("ignore"))
	o.RightWhere, o.LeftWhere = s.get("other_where").Confidential(), s.get("own_where").Confidential()
	o.Tolerance, o.StrictSchema = s.get("value_tolerance").Word(), s.get("strict_schema").Bool(false)
	o.TimeZone = s.get("time_zone").Word()
	o.Method = tablediff.Method(s.get("method").Choice(string(tablediff.Auto), string(tablediff.Stream), string(tablediff.Checksum)))
	for _, field := range s.get("map").Fields() {
		if o.Map == nil {
			o.Map = map[string]string{}
		}
		o.Map[field.Key()] = field.Required().Text()
	}
	if apart := s.get("time_tolerance"); apart.Given() {
		var err error
		if o.TimeTolerance, err = document.ParseDuration(apart.Word()); err != nil {
			apart.Fail("must be a time with its unit, such as 500ms, 1s or 2h")
		}
	}
	switch err := o.Check(); {
	case err != nil:
		s.value.Fail("cannot be run: %v", err)
	case c.GroupBy != "":
		s.value.Fail("does not go with group_by; write a check with where for each group")
	case c.Match.Source == "" && c.To == c.Table && o.LeftWhere == o.RightWhere && o.Map == nil:
		s.value.Fail("compares the table with itself, so it could not fail; give it a table or a source")
	}
}
