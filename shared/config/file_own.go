package config

import (
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config/document"
	"github.com/tablescope/tablescope/shared/spec"
)

// readOwnSettings reads those under source that OpenMetadata does not have.
func (f *file) readOwnSettings(src *node) {
	f.SourceName = src.Get("serviceName").Word()
	f.Naming.Service = f.SourceName
	f.readURL(src.Get("url"))
	f.readFileOptions(src.Get("files"))
	f.Source.Secret, f.Source.IAMAuth = src.Get("secret").Word(), src.Get("iamAuth").Bool(false)
	f.Source.AllDatabases = src.Get("allDatabases").Bool(false)
	f.Source.Connections = src.Get("connections").Int(DefaultConnections, 1, MostConnections)
	if rate := src.Get("maxRate"); f.Source.Rate.UnmarshalText([]byte(rate.Word())) != nil {
		rate.Fail("is not a rate; write bytes as 20MB/s or rows as 5000rows/s")
	}

	f.Safe, f.Watch, f.ChangedOnly = src.Get("safe").Texts(), src.Get("watch").Bool(true), src.Get("changedOnly").Bool(false)
	f.Profiling.Engine = spec.Engine(src.Get("engine").Choice(string(spec.Stream), string(spec.SQL)))
	f.Profiling.Flat = !src.Get("nested").Bool(true)
	f.RescanDays, f.HistoryDays = src.Get("rescanDays").Int(DefaultRescanDays, 1, mostDays), src.Get("historyDays").Int(0, 0, mostDays)
	f.Schedule = src.Get("schedule").Word()
	if _, err := f.DueSince(time.Now(), time.Time{}); err != nil {
		src.Get("schedule").Fail("is not valid; %s", scheduleHelp)
	}

	f.Own.Timeout, f.Own.SnapshotAge = duration(src.Get("timeout"), time.Millisecond), duration(src.Get("maxSnapshotAge"), time.Second)
	if memory := src.Get("memory"); memory.Word() != "" && (f.Own.Memory.Set(memory.Word()) != nil || f.Own.Memory < LeastMemory) {
		memory.Fail("must be a size of at least %s, with its unit, such as 512MiB", Size(LeastMemory))
	}

	filter := src.Get("filter")
	f.Filter = catalog.Filter{
		Databases: filter.Get("databases").Texts(), ExcludeDatabases: filter.Get("excludeDatabases").Texts(),
		Schemas: filter.Get("schemas").Texts(), ExcludeSchemas: filter.Get("excludeSchemas").Texts(),
		Tables: filter.Get("tables").Texts(), Exclude: filter.Get("exclude").Texts(), Views: filter.Get("views").Bool(false),
	}
}

func duration(n *node, least time.Duration) time.Duration {
	length, err := document.ParseDuration(n.Word())
	if n.Word() != "" && (err != nil || length < least) {
		n.Fail("must be a time of at least %s, with its unit, such as 30m", least)
	}
	return length
}

func (f *file) readURL(n *node) {
	switch location := strings.TrimSpace(n.Confidential()); {
	case strings.Contains(location, "://"):
		f.Source.Location = location
		f.checkStoredURL(n, location)
	case location != "":
		f.Source.Location = f.path(n, location)
	}
}

func (f *file) readCatalogRules(processor *node) {
	kinds := make([]string, len(catalog.Kinds))
	for i, kind := range catalog.Kinds {
		kinds[i] = string(kind)
	}
	for _, item := range processor.Get("types").Items() {
		rule := catalog.TypeRule{Native: item.Get("dataType").Word(), Columns: item.Get("columns").Texts(), As: catalog.Kind(item.Get("as").Required().Choice(kinds...))}
		if f.Rules.Types = append(f.Rules.Types, rule); rule.Native == "" && rule.Columns == nil {
			item.Fail("needs a dataType or columns")
		}
	}
	for _, item := range processor.Get("tags").Items() {
		rule := catalog.TagRule{Tag: item.Get("tag").Required().Word(), Tables: item.Get("tables").Texts(), Columns: item.Get("columns").Texts()}
		if f.Rules.Tags = append(f.Rules.Tags, rule); rule.Tables == nil && rule.Columns == nil {
			item.Fail("needs tables or columns")
		}
	}
}
