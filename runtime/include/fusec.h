// fusec: fuses and simplifies ONNX models.
//
//     fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
//     if (fusec_set(optimizer, "target", "ort") || fusec_optimize_file(optimizer, "in.onnx", "out.onnx"))
//         fprintf(stderr, "%s\n", fusec_error(optimizer));
//     fusec_free(optimizer);
//
// The library has no global state, never prints and never exits. One optimizer serves one thread at a time;
// any number of optimizers may run at once.
#ifndef FUSEC_H
#define FUSEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FUSEC_OK,
    FUSEC_FAILED,     // the model could not be read, optimized or written
    FUSEC_BAD_OPTION, // an option is unknown, malformed, or does not fit the model
    FUSEC_UNMET,      // a rule fired less often than "require" asks; there is a report, but no model
    FUSEC_NO_MEMORY
} fusec_status;

typedef struct fusec_optimizer fusec_optimizer;
struct fusec_rules;

// "0.1.0"
const char *fusec_version(void);
// The rules in this program: libfusec's standard ones, or those of the C that `fusec` generated.
const struct fusec_rules *fusec_linked_rules(void);

// NULL when memory runs out. Every function but fusec_get_report takes that NULL, and fails with
// FUSEC_NO_MEMORY, so it needs no check of its own.
fusec_optimizer *fusec_new(const struct fusec_rules *rules);
void fusec_free(fusec_optimizer *optimizer);

// Options are fuseopt's, without the dashes, and hold for all later runs. `value` is copied; it is NULL for
// a switch. Those marked + add up when set again. NAMES are separated by commas.
//
//     target          NAME                keep-functions
//     opset           N | keep            functions
//     fold-limit      BYTES               external-data
//     input-shape +   NAME:1,3,224,224    inline-data
//     dim +           NAME=N | NAME=NAME  lower, strict
//     outputs +       NAMES               no-value-info
//     slice-output +  NAME[:,-1:]         quantizable
//     require +       RULE=N              details: list every site and near miss in the report
//     show, draft     STAGE               suggest
//     radius          N
//     around, from, to +   NAMES
//     assume, no-assume, enable, disable, only, why-not +   NAMES
fusec_status fusec_set(fusec_optimizer *optimizer, const char *option, const char *value);
// `progress` is called from time to time while a file is written.
void fusec_on_progress(fusec_optimizer *optimizer,
                       void (*progress)(void *context, uint64_t written, uint64_t total), void *context);

// `output` may name the input but not its external data, and is left as it was on failure.
// If it is NULL, nothing is written. If `input` is a folder, `output` is a new one with all its .onnx files
// optimized and the other files copied.
fusec_status fusec_optimize_file(fusec_optimizer *optimizer, const char *input, const char *output);
// For a serialized ModelProto without external data. `*output` lasts until the next run ends, or fusec_free.
fusec_status fusec_optimize_memory(fusec_optimizer *optimizer, const void *input, size_t input_size,
                                   const void **output, size_t *output_size);
// One line on why the latest fusec_set or run failed; "" if it did not. What a target cannot run follows on
// indented lines.
const char *fusec_error(const fusec_optimizer *optimizer);

// The report. Only the library makes these structures, and later versions add fields at their ends.
// Every list is an array of pointers that ends with NULL.

typedef struct {
    const char *const *replaced, *const *created; // node names
} fusec_site;

typedef struct {
    const char *node;   // where the match started
    int matched, total; // operators of the pattern
    const char *file;   // the place in the rule that failed
    int line, column;
    const char *source; // the text of that line
    const char *reason; // one word
    const char *detail; // expected against found
    const char *remedy; // or NULL
} fusec_near_miss;

// A whole-graph pass or a rule.
typedef struct {
    const char *name, *summary;
    const char *stage; // NULL for a pass
    bool enabled;
    bool explained; // named by "why-not"
    size_t fired;
    size_t near_miss_count;
    size_t needs_ort, needs_opset;             // the near misses that only the target or opset holds back
    const fusec_site *const *sites;            // empty without "details"
    const fusec_near_miss *const *near_misses; // empty without "details" or "why-not"
    const char *const *why_not; // what those leave unsaid, as sentences; empty without "why-not"
} fusec_step;

typedef struct {
    const char *name; // "Add", "com.microsoft.Gelu"
    size_t before, after;
} fusec_operator_count;

typedef struct {
    const char *name;
    double seconds;
} fusec_timing;

typedef struct {
    const char *name, *summary;
    bool granted;
    bool used; // the result relies on it
} fusec_assumption;

typedef struct {
    const char *name, *summary;
    bool chosen;
    bool runs; // the result is within its limits
} fusec_target;

typedef struct fusec_report {
    size_t nodes_before, nodes_after; // in all graphs and functions; constants are not counted
    int opset_before, opset_after;
    uint64_t bytes_before, bytes_after; // with external data; 0 after a run that writes nothing
    double seconds;
    const fusec_step *const *passes, *const *rules;
    const char *const *assumptions; // the names that "assume" takes
    const fusec_operator_count *const *operators;
    const fusec_timing *const *timings;
    const char *const *notes;
    const fusec_assumption *const *assumption_details;
    const fusec_target *const *targets;
    const char *runs_on; // those targets in words: "ONNX Runtime 1.23 or newer, OpenVINO"; "" for none
    // A folder's report has these, the sums of their nodes, bytes and seconds, and no other counts.
    const struct fusec_report *const *models;
    const char *name;    // of a model within its folder; else NULL
    const char *listing; // the .fuse text that "show", "draft" or "suggest" asked for; else NULL
} fusec_report;

// The report of the latest run, which lasts until the next one. Before any run, and after one that failed
// with anything but FUSEC_UNMET, it lists the passes, rules, assumptions and targets, with all counts zero.
const fusec_report *fusec_get_report(const fusec_optimizer *optimizer);

// Makes a step of your own, such as writing the report, part of each later run. `finish` is called once there
// is a report and the model is written, but before any file is replaced. It returns NULL, or a message with
// which the run then fails. If `path` is not NULL, what `finish` writes to `descriptor` replaces that file
// along with the model; it may be no file that the run reads or writes otherwise. `path` is not copied.
void fusec_on_finish(fusec_optimizer *optimizer, const char *path,
                     const char *(*finish)(void *context, const fusec_report *report, int descriptor),
                     void *context);

#ifdef __cplusplus
}
#endif

#endif
