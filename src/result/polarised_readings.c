#include "result/polarised_readings.h"

bool polarised_reading_at(const TallyTable *table, int detector, uint64_t index, PolarisedReading *reading) {
    const Tally *stokes = detector_tally(table, detector, DETECTED_STOKES),
                *mueller = detector_tally(table, detector, DETECTED_MUELLER);
    if (index >= stokes->length + mueller->length) return false;
    const uint64_t cell = index - stokes->length;
    if (index < stokes->length)
        *reading = (PolarisedReading){"stokes", {"quv"[index]}, stokes, index};
    else
        *reading = (PolarisedReading){"mueller", {'m', "1234"[cell / 4], "1234"[cell % 4]}, mueller, cell};
    return true;
}
