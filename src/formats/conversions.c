#include "formats/conversions.h"

#include "base/memory.h"
#include "formats/scanner.h"
#include "formats/volume.h"

#include <stdio.h>
#include <string.h>

/* In a command, @ stands for the file's name. Each writes its output beside that file. */
#define PYTHON(code) "python3 -c \"import sys; f = sys.argv[1]; " code "\" @"
#define PARAVIEW(filter, ending)                                                                             \
    "pvpython -c \"import sys; from paraview.simple import *; f = sys.argv[1]; "                             \
    "SaveData(f + '" ending "', " filter ")\" @"
/* Netgen's field data are lists, on which meshio's writer fails. */
#define MESHIO(format)                                                                                       \
    PYTHON("import meshio; m = meshio.read(f" format "); m.field_data = {}; m.write(f + '.vtu')")
#define PARAVIEW_SURFACE PARAVIEW("Triangulate(ExtractSurface(OpenDataFile(f)))", ".ply")
#define ITK_VOLUME PYTHON("import SimpleITK as s; s.WriteImage(s.ReadImage(f), f + '.nii.gz')")
#define NIBABEL_VOLUME                                                                                       \
    PYTHON("import nibabel as n; v = n.load(f); n.Nifti1Image(v.get_fdata(), v.affine).to_filename(f + "     \
           "'.nii.gz')")

static const struct {
    const char *endings; /* Each is followed by a blank. */
    unsigned goals;
    const char *kind, *command;
} known_formats[] = {
    {".xdmf .xmf .med .e .exo .ex2 .ugrid .su2 .fem .vol .vol.gz .xml .h5m "
     ".f3grid .mdpa .avs .tec .bdf .nas ",
     CONVERT_TO_MESH, "a mesh in a format that meshio reads", MESHIO("")},
    /* Not Nastran: Gmsh drops the line after each one that is shorter than it expects. */
    {".unv ", CONVERT_TO_MESH, "a mesh in a format that Gmsh reads", "gmsh @ -save -o @.msh"},
    {".geo .step .stp .iges .igs .brep ", CONVERT_TO_MESH | CONVERT_TO_GEOMETRY,
     "a model that Gmsh can mesh for `mesh.file`", "gmsh -3 @ -o @.msh"},
    {".pvtu .vtm .pvd .case ", CONVERT_TO_MESH, "a mesh in several files",
     PARAVIEW("MergeBlocks(OpenDataFile(f))", ".vtu")},
    {".bmsh ", CONVERT_TO_MESH, "binary JMesh",
     PYTHON("import jdata; jdata.save(jdata.load(f), f + '.jmsh')")},
    {".vtp .vtk ", CONVERT_TO_GEOMETRY, "a VTK file, which if it holds tets goes straight into `mesh.file`",
     PARAVIEW_SURFACE},
    {".inp .mesh .meshb ", CONVERT_TO_GEOMETRY,
     "a mesh, which if it holds tets goes straight into `mesh.file`",
     PYTHON("import meshio; meshio.read(f).write(f + '.stl')")},
    {".glb .gltf .dae .3mf .3ds .fbx .x3d ", CONVERT_TO_GEOMETRY, "a 3-D scene",
     "assimp export @ @.stl -ptv"},
    {".mgz .mgh .mnc .par .head ", CONVERT_TO_GEOMETRY, "a volume in a format that NiBabel reads",
     NIBABEL_VOLUME},
    {".nrrd .nhdr .mha .mhd ", CONVERT_TO_GEOMETRY, "a volume in one of ITK's formats", ITK_VOLUME},
    {".tif .tiff ", CONVERT_TO_GEOMETRY, "a stack of pictures; check its voxels' size afterwards",
     ITK_VOLUME},
    {".npy ", CONVERT_TO_GEOMETRY, "an array of NumPy",
     PYTHON("import numpy, scipy.io as s; s.savemat(f + '.mat', {'v': numpy.load(f)})")},
    {".jnii .bnii ", CONVERT_TO_GEOMETRY, "JNIfTI",
     PYTHON("import jdata, scipy.io as s; s.savemat(f + '.mat', {'v': jdata.load(f)['NIFTIData']})")},
    {".dcm .ima ", CONVERT_TO_GEOMETRY, "DICOM", "dcm2niix -z y @"},
    {".gz ", CONVERT_TO_MESH | CONVERT_TO_GEOMETRY, "compressed", "gunzip -k @"}};

/* As one word of a shell. A name that would not fit the message is left for the user to fill in. */
static void put_name(const char *path, FILE *stream) {
    enum { LONGEST = 150 };
    static const char *const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (strlen(path) > LONGEST || strchr(path, '\'')) {
        fputs("FILE", stream);
        return;
    }
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    fprintf(stream, "%s%s%s%s", quote, *path == '-' ? "./" : "", path, quote);
}

static ConversionRemedy remedy_for(const char *command, const char *path) {
    ConversionRemedy remedy = {"convert it"};
    FILE *stream = fmemopen(remedy.text, sizeof remedy.text - 1, "w");
    if (!stream) return remedy;
    fputs("convert it with: ", stream);
    for (; *command; command++)
        if (*command == '@')
            put_name(path, stream);
        else
            fputc(*command, stream);
    fclose(stream);
    return remedy;
}

static bool has_ending(const char *path, const char *endings) {
    for (size_t length = 0; *endings; endings += length + 1) {
        char ending[16];
        length = strcspn(endings, " ");
        snprintf(ending, sizeof ending, "%.*s", (int)length, endings);
        if (volume_name_ends_in(path, ending)) return true;
    }
    return false;
}

/* A legacy VTK file names its kind of data in its fourth line. */
static bool is_vtk_volume(const char *path) {
    char start[512];
    return volume_name_ends_in(path, ".vtk") &&
           strcasestr(scanner_peek(path, start, sizeof start).cursor, "STRUCTURED_POINTS");
}

tetmc_status conversion_refuse_if_known(const char *path, ConversionGoal goal, tetmc_error *err) {
    if (is_vtk_volume(path))
        return BAD_INPUT(err, IN_FILE(path), remedy_for(ITK_VOLUME, path).text,
                         "this is a volume in VTK's format, which `tetmc mesh` takes as NIfTI");
    for (size_t i = 0; i < COUNT_OF(known_formats) && !volume_is_nifti_name(path); i++)
        if (known_formats[i].goals & goal && has_ending(path, known_formats[i].endings))
            return BAD_INPUT(err, IN_FILE(path), remedy_for(known_formats[i].command, path).text,
                             "this is %s", known_formats[i].kind);
    return TETMC_OK;
}

tetmc_status conversion_refuse(const char *path, const char *kind, const char *format, tetmc_error *err) {
    char command[200];
    snprintf(command, sizeof command, MESHIO(", '%s'"), format);
    return BAD_INPUT(err, IN_FILE(path), remedy_for(command, path).text, "this is %s", kind);
}

ConversionRemedy conversion_remedy(Conversion conversion, const char *path) {
    static const char *const commands[] = {
        [CONVERT_VTK_SURFACE] = PARAVIEW_SURFACE,
        [CONVERT_FREESURFER_QUADS] =
            PYTHON("import nibabel.freesurfer as s; s.write_geometry(f + '.surf', *s.read_geometry(f))"),
        [CONVERT_ANALYZE] = NIBABEL_VOLUME};
    return remedy_for(commands[conversion], path);
}
