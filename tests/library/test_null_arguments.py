"""Each public function gets a null for each of its pointers in turn, and then for all.

The calls are made from the headers, so a new function is tried too.
"""

import re

import pytest

from .test_headers import LIBRARY, TODAY, build_and_run, code_of, prototypes

pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="needs the build folder's libtetmc.so")

# A sound argument for each parameter, by "FUNCTION.NAME", by its name or by its type. Any other pointer gets
# zeroed memory, which is also what an empty struct of options is, and any other number is 1.
SOUND = {
    "tetmc_config *": "config",
    "tetmc_mesh *": "mesh",
    "tetmc_engine *": "engine",
    "tetmc_sweep *": "sweep",
    "tetmc_result *": "result",
    "tetmc_summary *": "tetmc_result_summary(result)",
    "tetmc_array *": "tetmc_result_array_at(result, 0)",
    "tetmc_engine_options *": "&on_cpu",
    "tetmc_simulate_options *": "&(tetmc_simulate_options)TETMC_SIMULATE_OPTIONS",
    "tetmc_points *": "&(tetmc_points){.configs = (const tetmc_config *[]){config}, .count = 1}",
    "tetmc_meshing_options *": '&(tetmc_meshing_options){.input_count = 1, .stem = "out"}',
    "tetmc_crop_options *": "&(tetmc_crop_options){.size = {1, 1, 1}, .point_count = 1}",
    "tetmc_mesh_options *": "&(tetmc_mesh_options)TETMC_MESH_OPTIONS",
    "tetmc_mesh_arrays *": "&(tetmc_mesh_arrays){sizeof(tetmc_mesh_arrays), .node_count = 4, .tet_count = 1}",
    "tetmc_plan_options *": "&(tetmc_plan_options)TETMC_PLAN_OPTIONS",
    "tetmc_image_layout *": "&(tetmc_image_layout)TETMC_IMAGE_LAYOUT",
    "tetmc_geometry *": "&(tetmc_geometry)TETMC_GEOMETRY",
    "tetmc_fit_options *": "&(tetmc_fit_options){.size = sizeof(tetmc_fit_options)}",
    "paths": '(const char *[]){"a.hdf"}',
    "path": '"a.hdf"',
    "result_path": '"a.hdf"',
    "input": '"a.hdf"',
    "output": '"out.nii"',
    "marked": '"out.hdf"',
    "array": '"fluence"',
    "name": '"photons"',
    "key": '"run.seed"',
    "value": '"3"',
    "values": '"3"',
    "text": '"[run]"',
    "folder": '"example"',
    "tetmc_config_read.path": '"job.ini"',
    "tetmc_import.path": '"layers.mci"',
    "tetmc_import_files.paths": '(const char *[]){"layers.mci"}',
    "tetmc_import_files_options *": "&(tetmc_import_files_options)TETMC_IMPORT_FILES_OPTIONS",
    "tetmc_sweep_add_table.path": '"table.csv"',
    "tetmc_result_save.path": '"out.hdf"',
    "tetmc_slice_draw.output": '"out.png"',
}
PROGRAM = """
#include <stdio.h>
#include <tetmc.h>
static const tetmc_engine_options on_cpu = {.device = "cpu", .threads = 1};
#define ZEROS ((void *)(long double[1024]){0})
#define TELL_AND_CALL(call) (puts(#call), fflush(stdout), (void)(call))
/* What the calls make is not freed. */
const char *__asan_default_options(void) { return "detect_leaks=0"; }
static tetmc_config *config;
static tetmc_mesh *mesh;
static tetmc_engine *engine;
static tetmc_sweep *sweep;
static tetmc_result *result;
int main(void) {
    if (tetmc_config_read("job.ini", &config, NULL) || tetmc_mesh_load(config, NULL, &mesh, NULL) ||
        tetmc_engine_create(&on_cpu, &engine, NULL) || tetmc_result_load("a.hdf", &result, NULL) ||
        tetmc_sweep_create(config, &sweep, NULL))
        return 1;
%s}
"""


def sound_argument(function, parameter):
    kind, name = re.fullmatch(r"(?:const )?(.*?)(\w+)", " ".join(parameter.split())).groups()
    if kind.startswith("char *") and kind != "char **":
        return SOUND.get(f"{function}.{name}") or SOUND[name]
    return SOUND.get(kind, "ZEROS" if "*" in kind else "1")


def calls_with_nulls(function, declaration):
    parameters = declaration[declaration.index("(") + 1 : declaration.rindex(")")].split(",")
    pointers = {i for i, parameter in enumerate(parameters) if "*" in parameter}
    for nulls in {frozenset(pointers), *(frozenset({i}) for i in pointers)} if pointers else ():
        arguments = (
            "NULL" if i in nulls else sound_argument(function, each) for i, each in enumerate(parameters)
        )
        yield f"{function}({', '.join(arguments)})"


def test_no_null_crashes(workshop):
    declared = prototypes(code_of(*TODAY.glob("*.h")))
    calls = sorted(call for function in declared for call in calls_with_nulls(function, declared[function]))
    printed = build_and_run(
        PROGRAM % "".join(f"    TELL_AND_CALL({call});\n" for call in calls), TODAY, workshop.folder
    )
    assert len(printed.splitlines()) == len(calls) > 150
