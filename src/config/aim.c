/* run.importance */
#include "base/text.h"
#include "config/section.h"

#include <string.h>

/* What follows `kind` and its dot; null if the text does not start so. */
static const char *name_after(const char *text, const char *kind) {
    const size_t length = strlen(kind);
    return strncasecmp(text, kind, length) == 0 && text[length] == '.' ? text + length + 1 : NULL;
}

Aim settings_aim(const Settings *settings) {
    const char *text = settings->run.importance ? settings->run.importance : "off";
    const char *detector = name_after(text, "detector"), *region = name_after(text, "region");
    if (strcasecmp(text, "map") == 0) return (Aim){AIM_MAP, 0, 0};
    if (strcasecmp(text, "detectors") == 0) return (Aim){AIM_DETECTORS, 0, settings->detector_count};
    if (region) return (Aim){AIM_REGION, settings_find_region(settings, region), 1};
    for (int i = 0; detector && i < settings->detector_count; i++)
        if (strcasecmp(detector, settings->detectors[i].section.name) == 0) return (Aim){AIM_DETECTORS, i, 1};
    return (Aim){AIM_OFF, 0, 0};
}

tetmc_status settings_check_aim(Settings *settings, bool with_mesh, tetmc_error *err) {
    const char *text = settings->run.importance;
    const Location at = section_place(&settings->run.section, "importance");
    const Aim aim = settings_aim(settings);
    if (!text || strcasecmp(text, "off") == 0) {
        section_drop(&settings->run.section, section_options(SECTION_run, "importance"));
        return TETMC_OK;
    }
    if (aim.kind == AIM_REGION && with_mesh)
        return settings_require_region(settings, name_after(text, "region"), at, err);
    if (aim.kind == AIM_DETECTORS && !aim.count)
        return BAD_INPUT(err, at, "add a [detector], or aim at a region or the `map`",
                         "`importance` aims at the detectors, and there are none");
    if (aim.kind != AIM_OFF) return TETMC_OK;
    Suggestion suggestion = {.typed = name_after(text, "detector")};
    if (!suggestion.typed)
        return BAD_INPUT(err, at, "use off, detectors, detector.NAME, region.NAME or map",
                         "`importance` cannot aim at `%s`", text);
    for (int i = 0; i < settings->detector_count; i++)
        suggestion_offer(&suggestion, settings->detectors[i].section.name);
    return BAD_INPUT(err, at, suggestion_remedy(&suggestion),
                     "`importance` names the detector `%s`, which does not exist", suggestion.typed);
}
