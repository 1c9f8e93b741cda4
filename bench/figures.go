package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tiktoken-go/tokenizer/codec"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func msSince(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

// median is NaN for no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

// figure writes a number with thousands marked, and with a decimal only if it is small.
func figure(value float64) string {
	if math.IsNaN(value) {
		return "failed"
	}
	format := "%.0f"
	if math.Abs(value) < 10 {
		format = "%.1f"
	}
	return message.NewPrinter(language.English).Sprintf(format, value)
}

func ratio(value float64) string {
	return strings.Replace(fmt.Sprintf("%.2f×", value), "NaN×", "failed", 1)
}

var tokenizer = sync.OnceValue(codec.NewO200kBase)

func countTokens(texts []string) float64 {
	count, err := tokenizer().Count(strings.Join(texts, "\n"))
	if err != nil {
		return math.NaN()
	}
	return float64(count)
}

// written is a call's arguments as a model writes them.
func written(arguments args) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(arguments) // they have been sent, so they can be encoded
	return strings.TrimSpace(text.String())
}

// least gives the smallest figure for each job, passing over failures.
func least(series ...[]float64) []float64 {
	best := slices.Clone(series[0])
	for _, values := range series[1:] {
		for i, value := range values {
			if value < best[i] || math.IsNaN(best[i]) {
				best[i] = value
			}
		}
	}
	return best
}

// leadsOf gives, for each job, the best figure of the later series over that of the first.
func leadsOf(series [][]float64) []float64 {
	ratios := least(series[1:]...)
	for i, ours := range series[0] {
		ratios[i] /= ours
	}
	return ratios
}

// eachLine visits a table's jobs and then their mean, each with a way to pick its figure from a series.
func eachLine(names []string, line func(name string, pick func([]float64) float64)) {
	for i, name := range names {
		line(name, func(values []float64) float64 { return values[i] })
	}
	line("**Geometric mean**", geometricMean)
}

// heading starts a part of the report, and the Markdown table that row continues.
func heading(title, about string, columns ...string) {
	fmt.Printf("\n## %s\n\n%s\n\n", title, about)
	row(columns...)
	fmt.Println("|---" + strings.Repeat("|--:", len(columns)-1) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
