package gateway

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pagesift/pagesift/internal/catalog"
)

// schemaOf keeps to the keywords that every model provider accepts.
func schemaOf(p catalog.Param) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(p.Kind), Description: p.About}
	for _, choice := range p.Choices {
		schema.Enum = append(schema.Enum, choice)
	}
	if p.Kind == catalog.Array {
		schema.Items = schemaOf(*p.Items)
	}
	if p.Kind == catalog.Object {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, field := range p.Fields {
		if field.Unlisted {
			continue
		}
		schema.Properties[field.Name] = schemaOf(field)
		schema.PropertyOrder = append(schema.PropertyOrder, field.Name)
		if field.Required {
			schema.Required = append(schema.Required, field.Name)
		}
	}
	return schema
}
