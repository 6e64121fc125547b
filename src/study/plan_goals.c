#include "study/plan_goals.h"

#include "base/text.h"
#include "config/powers.h"
#include "config/section.h"

/* D90 is the usual measure of coverage, and D2 of the highest dose. */
#define COVERED_SHARE 0.9
#define SPARED_SHARE 0.02

enum { LONGEST_REQUEST = 512 };

/* "NAME=VALUE" taken apart. A region's name may hold an =, and a value cannot. */
typedef struct {
    char place[LONGEST_REQUEST + 16], text[LONGEST_REQUEST];
    char *name, *value; /* The name is null without an =. */
    Location at;
} Request;

static tetmc_status split_request(const char *flag, const char *text, Request *request, tetmc_error *err) {
    if (!text_is_printable(text) || strlen(text) >= sizeof request->text)
        return BAD_INPUT(err, IN_FILE(flag), "shorten it, and write it on one line",
                         "the value is over %d bytes long, or is not plain text", LONGEST_REQUEST - 1);
    snprintf(request->place, sizeof request->place, "%s %s", flag, text);
    snprintf(request->text, sizeof request->text, "%s", text);
    char *sign = strrchr(request->text, '=');
    if (sign) *sign = '\0';
    request->name = sign ? text_trim(request->text) : NULL;
    request->value = text_trim(sign ? sign + 1 : request->text);
    request->at = IN_FILE(request->place);
    return TETMC_OK;
}

static tetmc_status parse_option(SectionKind kind, int index, const char *key, const Request *request,
                                 double *value, tetmc_error *err) {
    return option_parse(&section_spec(kind)->options[index], (GivenValue){key, request->value, request->at},
                        value, err);
}

static tetmc_status parse_share(const char *text, Location at, Goal *goal, tetmc_error *err) {
    TRY(quantity_parse((GivenValue){"share", text, at}, QUANTITY_FRACTION, 1, 1, &goal->share, NULL, err));
    if (goal->share < 0 || goal->share > 1)
        return BAD_INPUT(err, at, "give one from 0% to 100%, as in @95%", "the share is %g%%",
                         100 * goal->share);
    if (goal->share == (goal->spares ? 1 : 0))
        return BAD_INPUT(err, at, "give the share of the region that is to get the dose, or that may",
                         "a share of %g%% asks for nothing", 100 * goal->share);
    return TETMC_OK;
}

static tetmc_status add_goal(const char *text, bool spares, const Settings *settings, Goals *goals,
                             tetmc_error *err) {
    Request request;
    TRY(split_request(spares ? "--spare" : "--cover", text, &request, err));
    if (!request.name || !*request.name || !*request.value)
        return BAD_INPUT(err, request.at, "write it as tumour=50J/cm2, or tumour=50J/cm2@95%",
                         "a goal needs a region and a dose");
    if (goals->count == MAX_GOALS)
        return BAD_INPUT(err, request.at, "give fewer", "the plan has more than %d goals", MAX_GOALS);
    const char *name = request.name;
    if (settings_find_region(settings, name) < 0 && strncasecmp(name, "region.", 7) == 0) name += 7;
    TRY(settings_require_region(settings, name, request.at, err));
    Goal *goal = &goals->goals[goals->count++];
    *goal = (Goal){settings_find_region(settings, name), spares, 0, spares ? SPARED_SHARE : COVERED_SHARE};
    char *share = strchr(request.value, '@');
    if (share) {
        *share = '\0';
        TRY(parse_share(text_trim(share + 1), request.at, goal, err));
    }
    return parse_option(SECTION_dose, option_index(SECTION_dose, "threshold"), "dose", &request, &goal->dose,
                        err);
}

static tetmc_status set_limit(const Request *request, const SourceSettings *source, double *limit,
                              tetmc_error *err) {
    const int option =
        option_for_value(SECTION_source, option_index(SECTION_source, "power"), request->value);
    const Quantity quantity = section_spec(SECTION_source)->options[option].quantity;
    const double size = quantity == QUANTITY_POWER        ? 1
                        : quantity == QUANTITY_IRRADIANCE ? source_beam_area(source)
                                                          : source_length(source);
    TRY(parse_option(SECTION_source, option, "power", request, limit, err));
    *limit *= size;
    if (size > 0) return TETMC_OK;
    return BAD_INPUT(err, request->at, "give its limit in W, and name the sources, as in left=400mW/cm",
                     "source `%s` has no %s", source->section.name,
                     quantity == QUANTITY_IRRADIANCE ? "beam with an area" : "length");
}

static tetmc_status add_limit(const char *text, const Settings *settings, Goals *goals, bool *named,
                              tetmc_error *err) {
    Request request;
    TRY(split_request("--max-power", text, &request, err));
    Suggestion suggestion = {.typed = request.name ? request.name : ""};
    bool found = !request.name;
    for (int i = 0; i < settings->source_count; i++) {
        const SourceSettings *source = &settings->sources[i];
        suggestion_offer(&suggestion, source->section.name);
        if (request.name ? strcasecmp(request.name, source->section.name) != 0 : named[i]) continue;
        TRY(set_limit(&request, source, &goals->limits[i], err));
        found = true;
        named[i] = request.name != NULL;
    }
    if (found) return TETMC_OK;
    return BAD_INPUT(err, request.at, suggestion_remedy(&suggestion), "the config has no source `%s`",
                     request.name);
}

/* Those that name a source hold against those for all, in whatever order they come. */
static tetmc_status read_limits(const char *const *texts, const Settings *settings, Goals *goals,
                                tetmc_error *err) {
    bool named[MAX_SOURCES] = {0};
    for (int i = 0; i < settings->source_count; i++) goals->limits[i] = MOST_POWER;
    for (int for_all = 0; for_all < 2; for_all++)
        for (const char *const *text = texts; text && *text; text++)
            if ((strchr(*text, '=') == NULL) == for_all) TRY(add_limit(*text, settings, goals, named, err));
    for (int i = 0; i < settings->source_count; i++) goals->limits[i] = fmin(goals->limits[i], MOST_POWER);
    for (int i = 0; i < settings->source_count; i++)
        if (goals->limits[i] >= LEAST_POWER) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE("--max-power"), "allow one of them some power",
                     "every source is limited to 0");
}

tetmc_status goals_read(const tetmc_plan_options *options, const Settings *settings, Goals *goals,
                        tetmc_error *err) {
    *goals = (Goals){.source_count = settings->source_count};
    if (!options->cover || !*options->cover)
        return BAD_INPUT(err, NOWHERE, "name one, as in --cover tumour=50J/cm2",
                         "the plan has no region to cover");
    if (settings->dose.exposure == 0)
        return BAD_INPUT(err, settings->dose.section.at,
                         "add `exposure = 10 min` or the like to [dose], or use --set dose.exposure=10min",
                         "a plan needs to know how long the sources shine");
    for (const char *const *text = options->cover; *text; text++)
        TRY(add_goal(*text, false, settings, goals, err));
    for (const char *const *text = options->spare; text && *text; text++)
        TRY(add_goal(*text, true, settings, goals, err));
    return read_limits(options->max_power, settings, goals, err);
}

double goals_threshold(const Goals *goals, int region) {
    for (int i = 0; i < goals->count; i++)
        if (goals->goals[i].region == region) return goals->goals[i].dose;
    return 0;
}
