#include "result/assembly.h"

#include "formats/vtkhdf.h"
#include "result/curves.h"
#include "result/radiance.h"
#include "result/readings.h"
#include "result/state.h"

/* The batches that a file keeps are only the harvest's, so what was pooled with them is kept too. */
static void keep_earlier_map(Earlier *earlier, ArrayPath values, ArraySet *set) {
    const ArrayPath paths[] = {values, errors_path(values.text)};
    for (int i = 0; i < 2; i++)
        arrays_copy(set, array_path("%s%s", STATE_EARLIER_MAPS, paths[i].text).text, &earlier->result.arrays,
                    array_path("%s%s", earlier->map_group, paths[i].text).text);
}

tetmc_status result_assemble(const Outcome *outcome, bool keeps_batches, ArraySet *set, tetmc_error *err) {
    Earlier *earlier = outcome->earlier;
    Reading reading;
    setting_add(outcome->scene, set);
    FOR_EACH_READING(outcome, STORE_MAPS, reading) {
        map_add(outcome, &reading, set);
        if (!keeps_batches || !outcome->first_mapped) continue;
        keep_earlier_map(earlier, reading.path, set);
        if (*reading.phase_path.text) keep_earlier_map(earlier, reading.phase_path, set);
    }
    photons_add(outcome, set);
    if (earlier) {
        photons_join(set, &earlier->result.arrays, true);
        TRY(arrays_status(&earlier->result.arrays, err));
    }
    return result_complete(outcome, keeps_batches, set, err);
}

tetmc_status result_complete(const Outcome *outcome, bool keeps_batches, ArraySet *set, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    curves_add(outcome, set);
    radiance_add(settings, set);
    fluence_add_derived(outcome->mesh, settings, set);
    if (settings->time.gates > 1)
        vtkhdf_describe_steps(set, settings->time.stop, (size_t)settings->time.gates,
                              (size_t)outcome->mesh->tet_count);
    state_add(outcome, keeps_batches, set);
    return arrays_status(set, err);
}
