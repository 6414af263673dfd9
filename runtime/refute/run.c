// The program behind `fusec refute`. Each rule is searched in a process of its own, so the results do not
// depend on how many run at once. fusec has checked the arguments, which are pairs of a name and a value.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fusec.h"
#include "refute/search.h"

// The default budget shares this many graphs among the rules, within these bounds for each.
enum { ALL_GRAPHS = 400000, LEAST_BUDGET = 2000, MOST_BUDGET = 8000 };

typedef struct {
    pid_t process;
    FILE *output;
    const char *report; // once it has ended
    Verdict verdict;
} Job;

typedef struct {
    Arena *arena;
    const RuleSet *rules;
    const Outlines *outlines;
    Options options;
    long workers;
    Job *jobs;
} Run;

static void mark_assumption(const RuleSet *rules, const char *name, bool *marks) {
    for (int i = 0; i < rules->assumption_count; i++)
        marks[i] |= text_equal(name, rules->assumptions[i].name);
}

static void read_argument(Run *run, const char *name, const char *value) {
    Options *options = &run->options;
    if (text_equal(name, "seed"))
        options->seed = strtoull(value, NULL, 10);
    else if (text_equal(name, "budget"))
        options->budget = strtoull(value, NULL, 10);
    else if (text_equal(name, "jobs"))
        run->workers = (long)strtoull(value, NULL, 10);
    else if (text_equal(name, "save"))
        options->save = value;
    else if (text_equal(name, "sample"))
        options->sample = value;
    else if (text_equal(name, "strict"))
        options->trust.strict = true;
    else if (text_equal(name, "assume"))
        mark_assumption(run->rules, value, options->trust.granted);
    else if (text_equal(name, "no-assume"))
        mark_assumption(run->rules, value, options->trust.withdrawn);
}

static void read_arguments(Run *run, char **words) {
    Trust *trust = &run->options.trust;
    size_t count = (size_t)run->rules->assumption_count,
           share = ALL_GRAPHS / (size_t)run->outlines->rule_count;
    *trust = (Trust){NEW_ARRAY(run->arena, bool, count), NEW_ARRAY(run->arena, bool, count), false};
    run->options.budget = share < LEAST_BUDGET ? LEAST_BUDGET : share > MOST_BUDGET ? MOST_BUDGET : share;
    for (; words[0] && words[1]; words += 2)
        read_argument(run, words[0], words[1]);
    for (size_t i = 0; i < count; i++) {
        trust->withdrawn[i] |= trust->strict && !trust->granted[i];
        trust->granted[i] = (trust->granted[i] || run->rules->assumptions[i].granted) && !trust->withdrawn[i];
    }
}

// In the child process. It writes the verdict as one digit, and then the report.
static _Noreturn void search_and_exit(Run *run, int index, FILE *output) {
    Search search = {.arena = run->arena,
                     .brief = {run->rules, run->outlines, run->outlines->rules[index]},
                     .options = &run->options};
    Text report = {.arena = run->arena};
    Verdict verdict = report_on_rule(&search, &report);
    _exit(fprintf(output, "%d%s", verdict, text_string(&report)) < 0 || fflush(output));
}

static void start(Run *run, int index) {
    Job *job = &run->jobs[index];
    fflush(stdout);
    job->output = tmpfile();
    job->process = job->output ? fork() : -1;
    if (job->process < 0)
        *job = (Job){.report = "UNCHECKED; the search could not be started\n", .verdict = VERDICT_UNCHECKED};
    else if (!job->process)
        search_and_exit(run, index, job->output);
}

static void collect(Run *run, Job *job, int status) {
    Text text = {.arena = run->arena};
    char chunk[4096];
    rewind(job->output);
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, job->output));)
        text_add(&text, "%.*s", (int)length, chunk);
    fclose(job->output);
    bool ended = WIFEXITED(status) && !WEXITSTATUS(status) && text.length;
    job->verdict = ended ? (Verdict)(*text.chars - '0') : VERDICT_UNCHECKED;
    job->report = ended ? text.chars + 1
                        : arena_printf(run->arena, "UNCHECKED; the search was stopped: %s\n",
                                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
}

static void wait_for_one(Run *run, int started) {
    int status;
    pid_t process = wait(&status);
    for (Job *job = run->jobs; job < run->jobs + started; job++)
        if (!job->report && (job->process == process || process < 0))
            collect(run, job, process < 0 ? 0 : status);
}

static Verdict run_all(Run *run) {
    int count = run->outlines->rule_count, verdicts[VERDICT_UNCHECKED + 1] = {0};
    run->jobs = NEW_ARRAY(run->arena, Job, (size_t)count);
    for (int started = 0, shown = 0; shown < count;) {
        const Outline *outline = run->outlines->rules[shown];
        int running = 0;
        for (int i = shown; i < started; i++)
            running += !run->jobs[i].report;
        if (run->jobs[shown].report) {
            printf("%s:%d: %s: %s", text_printable(run->arena, outline->file), outline->line,
                   run->rules->rules[outline->rule].rule->name, run->jobs[shown].report);
            verdicts[run->jobs[shown++].verdict]++;
        } else if (started < count && running < run->workers) {
            start(run, started++);
        } else {
            wait_for_one(run, started);
        }
    }
    printf("%d refuted, %d unchecked, %d with no counterexample found. This is a search, not a proof.\n",
           verdicts[VERDICT_REFUTED], verdicts[VERDICT_UNCHECKED], verdicts[VERDICT_NONE_FOUND]);
    return verdicts[VERDICT_REFUTED]                       ? VERDICT_REFUTED
           : verdicts[VERDICT_UNCHECKED] || fflush(stdout) ? VERDICT_UNCHECKED
                                                           : VERDICT_NONE_FOUND;
}

int main(MAYBE_UNUSED int argc, char **argv) {
    Arena *const arena = arena_new(NULL);
    jmp_buf exhausted;
    if (!arena || setjmp(exhausted)) {
        fputs("fusec: out of memory\n", stderr);
        arena_free(arena);
        return VERDICT_UNCHECKED;
    }
    arena_on_exhaustion(arena, &exhausted);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    Run run = {arena, fusec_linked_rules(), fusec_linked_outlines(), .workers = cores > 1 ? cores : 1};
    read_arguments(&run, argv + 1);
    Verdict verdict = run_all(&run);
    arena_free(arena);
    return (int)verdict;
}
