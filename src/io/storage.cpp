// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "storage.hpp"

#include "../geometry/answer.hpp"
#include "../mapping/derived_models.hpp"
#include "arguments.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Raise it when an older library would misread a new file.
const int FORMAT_VERSION = 3;

//! The last value of the views, which shows that they are whole. A YAML file that is cut short may
//! still parse.
const char* const END_MARK = "views";

//! No number of a view is larger, so that none of its predictions can overflow.
const float MAX_PARAMETER = 1e12f;

//! A plane's homography decomposes into at most two feasible poses.
const int MAX_POSES = 2;

//! In a storage that was opened with FileStorage::BASE64, OpenCV refuses an empty vector.
template <typename T>
void writeList(FileStorage& storage, const char* name, const T* values, size_t count)
{
    if (count > 0)
        storage << name << std::vector<T>(values, values + count);
    else
        storage << name << "[:"
                << "]";
}

//! A map in the file, with its path for error messages.
class Section
{
public:
    Section(const FileNode& node, String path) : node_(node), path_(std::move(path))
    {
        if (!node.isMap())
            CV_Error_(Error::StsParseError,
                      ("%s is missing or malformed; expected a map", path_.c_str()));
    }

    FileNode operator[](const char* name) const { return node_[name]; }
    Section section(const char* name) const { return Section(node_[name], path_ + "." + name); }

    void expect(bool valid, const char* name, const String& expected) const
    {
        if (!valid)
            CV_Error_(Error::StsParseError, ("%s.%s is missing or malformed; expected %s",
                                             path_.c_str(), name, expected.c_str()));
    }

    //! It also takes a single number and an absent key: that is how XML reads one entry and none.
    template <typename T>
    std::vector<T> list(const char* name, int count, T low = std::numeric_limits<T>::lowest(),
                        T high = std::numeric_limits<T>::max()) const
    {
        const FileNode node = node_[name];
        const bool integer = std::numeric_limits<T>::is_integer;
        std::vector<T> values;
        bool valid = !node.isMap() && node.size() == static_cast<size_t>(count);
        FileNodeIterator entry = node.begin();
        for (int i = 0; valid && i < count; ++i, ++entry)
        {
            const FileNode number = *entry;
            const double value = number.real();
            valid = (number.isInt() || (!integer && number.isReal())) &&
                    std::abs(value) <= std::numeric_limits<T>::max() &&
                    static_cast<T>(value) >= low && static_cast<T>(value) <= high;
            values.push_back(valid ? static_cast<T>(value) : T());
        }
        if (!valid)
            expect(false, name,
                   format("%d %s number(s) from %.9g to %.9g", count, integer ? "whole" : "finite",
                          static_cast<double>(low), static_cast<double>(high)));
        return values;
    }

    template <typename T>
    T number(const char* name, T low, T high = std::numeric_limits<T>::max()) const
    {
        return list(name, 1, low, high)[0];
    }

private:
    FileNode node_;
    String path_;
};

void writePoses(FileStorage& storage, const std::vector<Pose>& poses)
{
    std::vector<double> rotations, translations;
    for (const Pose& pose : poses)
    {
        rotations.insert(rotations.end(), pose.rotation.val, pose.rotation.val + 9);
        translations.insert(translations.end(), pose.translation.val, pose.translation.val + 3);
    }
    storage << "poses"
            << "{"
            << "count" << static_cast<int>(poses.size()) << "rotations" << rotations
            << "translations" << translations << "}";
}

std::vector<Pose> readPoses(const Section& section)
{
    const int count = section.number("count", 1, MAX_POSES);
    // Rounding can take an entry of a unit vector just past 1.
    const double limit = 1 + FLT_EPSILON;
    const std::vector<double> rotations = section.list("rotations", 9 * count, -limit, limit);
    const std::vector<double> translations = section.list("translations", 3 * count, -limit, limit);
    std::vector<Pose> poses(count);
    for (size_t k = 0; k < poses.size(); ++k)
        poses[k] = {Matx33d(&rotations[9 * k]), Vec3d(&translations[3 * k])};
    return poses;
}

//! Writes nothing for unknown cameras.
void writeCameraPair(FileStorage& storage, const Cameras& cameras)
{
    for (size_t k = 0; k < cameras.size(); ++k)
    {
        const std::vector<double>& distortion = cameras[k].distortion;
        writeList(storage << format("camera%zu", k + 1) << "{", "matrix", cameras[k].matrix.val, 9);
        storage << "distortionCount" << static_cast<int>(distortion.size());
        writeList(storage, "distortion", distortion.data(), distortion.size());
        storage << "}";
    }
}

Cameras readCameraPair(const Section& root)
{
    Cameras cameras;
    if (root["camera1"].empty() && root["camera2"].empty())
        return cameras;
    for (const char* key : {"camera1", "camera2"})
    {
        const Section section = root.section(key);
        const Matx33d matrix(section.list<double>("matrix", 9).data());
        const std::vector<double> distortion =
            section.list<double>("distortion", section.number("distortionCount", 0));
        cameras.push_back(readCamera(matrix, distortion, static_cast<int>(cameras.size()) + 1));
    }
    return cameras;
}

void writeGeometry(FileStorage& storage, const TwoViewGeometry& geometry)
{
    if (geometry.kind == GEOMETRY_GENERAL)
        writeList(storage, "fundamental", geometry.matrix.val, 9);
    else if (geometry.kind != GEOMETRY_NONE)
    {
        writeList(storage << "geometry" << geometry.kind, "homography", geometry.matrix.val, 9);
        storage << "binding" << static_cast<int>(geometry.binding);
    }
    writeCameraPair(storage, geometry.cameras);
    if (!geometry.poses.empty())
        writePoses(storage, geometry.poses);
}

TwoViewGeometry readGeometry(const Section& root)
{
    TwoViewGeometry geometry;
    if (!root["fundamental"].empty())
    {
        geometry.kind = GEOMETRY_GENERAL;
        geometry.matrix = Matx33d(root.list<double>("fundamental", 9).data());
        geometry.binding = true;
    }
    else if (!root["geometry"].empty() || !root["homography"].empty())
    {
        geometry.kind = root.number<int>("geometry", GEOMETRY_PLANAR, GEOMETRY_ROTATION);
        geometry.matrix = Matx33d(root.list<double>("homography", 9).data());
        geometry.binding = root.number("binding", 0, 1) != 0;
    }
    geometry.cameras = readCameraPair(root);
    if (!root["poses"].empty() || geometry.kind == GEOMETRY_ROTATION)
    {
        root.expect(geometry.kind != GEOMETRY_NONE && !geometry.cameras.empty(), "poses",
                    "a matrix and two cameras beside them");
        geometry.poses = readPoses(root.section("poses"));
    }
    return geometry;
}

void writePairs(FileStorage& storage, const PairSpan& pairs)
{
    storage << "count" << pairs.size;
    writeList(storage, "x", pairs.x, pairs.size);
    writeList(storage, "y", pairs.y, pairs.size);
    writeList(storage, "u", pairs.u, pairs.size);
    writeList(storage, "v", pairs.v, pairs.size);
}

void writeFrame(FileStorage& storage, const char* name, const Frame& frame)
{
    storage << name << "{";
    storage << "origin" << frame.origin << "unit" << frame.unit << "extent" << frame.extent << "}";
}

void writeMesh(FileStorage& storage, const Mesh& mesh)
{
    storage << "mesh"
            << "{"
            << "corner" << mesh.corner << "step" << mesh.step << "columns" << mesh.offsets.cols
            << "rows" << mesh.offsets.rows;
    writeList(storage, "offsets", &mesh.offsets(0, 0).x, 2 * mesh.offsets.size().area());
    storage << "}";
}

void writeView(FileStorage& storage, const char* name, const View& view)
{
    const Tolerance& tolerance = view.tolerance;
    storage << name << "{";
    writeList(storage, "homography", view.homography.val, 9);
    storage << "bias" << view.bias << "basis" << view.basis << "gamma" << view.gamma << "bend"
            << view.bend << "noise2" << tolerance.noise2 << "drift2" << tolerance.drift2
            << "spacing2" << tolerance.spacing2 << "chance" << tolerance.chance;
    storage << "anchors"
            << "{";
    writePairs(storage, view.anchors.span());
    storage << "}";
    if (view.throughLenses)
        storage << "lenses" << 1;
    if (view.mesh)
        writeMesh(storage, *view.mesh);
    storage << "}";
}

void writePiece(FileStorage& storage, const Piece& piece)
{
    storage << "{"
            << "sheet" << piece.sheet << "significance" << piece.significance;
    if (piece.rough)
        storage << "rough" << 1;
    writeView(storage, "forward", piece.forward);
    writeView(storage, "backward", piece.backward());
    storage << "}";
}

//! The oldest version whose readers give the same answers.
int versionOf(const Model& model)
{
    const TwoViewGeometry& geometry = model.geometry;
    const bool plainSampson = geometry.kind == GEOMETRY_GENERAL && !distorts(geometry.cameras);
    const auto neededBy = [](const Piece& piece) {
        const View &forward = piece.forward, &backward = piece.backward();
        if (forward.throughLenses || backward.throughLenses)
            return 3;
        return piece.rough || forward.mesh || backward.mesh ? 2 : 1;
    };
    int version = model.seamless || (geometry.binding && !plainSampson) ? 2 : 1;
    for (const Piece& piece : model.pieces)
        version = std::max(version, neededBy(piece));
    return model.seamless ? std::max(version, neededBy(*model.seamless)) : version;
}

bool readFlag(const Section& section, const char* name)
{
    return !section[name].empty() && section.number(name, 0, 1) != 0;
}

Pairs readPairs(const Section& section, int least, int most, float limit)
{
    const int count = section.number("count", least, most);
    const std::vector<float> x = section.list("x", count, -limit, limit),
                             y = section.list("y", count, -limit, limit),
                             u = section.list("u", count, -limit, limit),
                             v = section.list("v", count, -limit, limit);
    return Pairs(PairSpan{x.data(), y.data(), u.data(), v.data(), count});
}

Frame readFrame(const Section& section)
{
    Frame frame;
    frame.origin = Vec2d(section.list<double>("origin", 2).data());
    frame.unit = section.number("unit", DBL_MIN);
    frame.extent = Point2f(Vec2f(section.list("extent", 2, 0.f).data()));
    return frame;
}

std::shared_ptr<const Mesh> readMesh(const Section& section)
{
    Mesh mesh;
    mesh.corner = Vec2f(section.list("corner", 2, -MAX_PARAMETER, MAX_PARAMETER).data());
    mesh.step = section.number("step", 1 / MAX_PARAMETER, MAX_PARAMETER);
    const int columns = section.number("columns", 2, MAX_MATCHES / 2);
    const int rows = section.number("rows", 2, MAX_MATCHES / columns);
    const std::vector<float> offsets =
        section.list("offsets", 2 * rows * columns, -MAX_PARAMETER, MAX_PARAMETER);
    mesh.offsets = Mat(offsets, true).reshape(2, rows);
    return std::make_shared<const Mesh>(std::move(mesh));
}

View readView(const Section& section, const Cameras& cameras, const Frame& from, const Frame& to)
{
    View view;
    view.homography = Matx33f(section.list("homography", 9, -MAX_PARAMETER, MAX_PARAMETER).data());
    view.bias = Vec2f(section.list("bias", 2, -MAX_PARAMETER, MAX_PARAMETER).data());
    view.basis = section.number<int>("basis", BASIS_MULTIQUADRIC, BASIS_GAUSSIAN);
    view.gamma = section.number("gamma", 0.f, MAX_PARAMETER);
    view.bend = section.number("bend", 0.f);
    view.tolerance = {section.number("noise2", FLT_MIN), section.number("drift2", 0.f),
                      section.number("spacing2", FLT_MIN), section.number("chance", 0.f)};
    view.anchors = readPairs(section.section("anchors"), 1, MAX_MATCHES, MAX_PARAMETER);
    const PairSpan anchors = view.anchors.span();
    for (int i = 0; i < anchors.size; ++i)
        view.flat = view.flat && anchors.u[i] == 0 && anchors.v[i] == 0;
    if (!section["mesh"].empty())
        view.mesh = readMesh(section.section("mesh"));
    if (readFlag(section, "lenses"))
    {
        section.expect(!cameras.empty() && view.flat, "lenses", "two cameras, and no weights");
        lookThroughLenses(cameras, from, to, view);
    }
    return view;
}

Piece readPiece(const Section& section, const Model& model)
{
    Piece piece;
    piece.sheet = section.number("sheet", 1, model.sheets);
    piece.significance = section.number("significance", -FLT_MAX);
    piece.rough = readFlag(section, "rough");
    const Cameras& cameras = model.geometry.cameras;
    const Cameras reversed(cameras.rbegin(), cameras.rend());
    piece.forward = readView(section.section("forward"), cameras, model.frame1, model.frame2);
    piece.setBackward(readView(section.section("backward"), reversed, model.frame2, model.frame1));
    return piece;
}

void readPieces(const Section& root, Model& model)
{
    const int count = root.number("pieceCount", 0);
    const FileNode pieces = root["pieces"];
    root.expect(pieces.size() == static_cast<size_t>(count) && (count == 0 || pieces.isSeq()),
                "pieces", format("a list of %d", count));
    model.sheets = root.number("sheets", 0, count);
    std::vector<bool> used(model.sheets);
    FileNodeIterator entry = pieces.begin();
    for (int p = 0; p < count; ++p, ++entry)
    {
        model.pieces.push_back(readPiece(Section(*entry, format("views.pieces[%d]", p)), model));
        used[model.pieces.back().sheet - 1] = true;
    }
    root.expect(std::count(used.begin(), used.end(), false) == 0, "pieces", "one for every sheet");
    if (!root["seamless"].empty())
        model.seamless = std::make_shared<const Piece>(readPiece(root.section("seamless"), model));
}

void readKept(const Section& section, Model& model)
{
    // Frame::toWorking() gives nothing larger.
    const float limit = Frame().toWorking(Point2d(DBL_MAX, 0)).x;
    const int pieces = static_cast<int>(model.pieces.size());
    model.kept = readPairs(section, pieces, model.inputSize, limit);
    const std::vector<int> rows = section.list("row", model.kept.size(), 0, model.inputSize - 1);
    model.keptRow.assign(rows.begin(), rows.end());
    const std::vector<int> owners = section.list("piece", model.kept.size(), 0, pieces - 1);
    model.keptPiece.assign(owners.begin(), owners.end());
    section.expect(std::adjacent_find(model.keptRow.begin(), model.keptRow.end(),
                                      std::greater_equal<int>()) == model.keptRow.end(),
                   "row", "ascending numbers");
}

void expectEnd(const Section& root)
{
    root.expect(root["end"].isString() && root["end"].string() == END_MARK, "end",
                format("\"%s\". The file may be cut short", END_MARK));
}

} // namespace

void writeModel(FileStorage& storage, const Model& model)
{
    storage << "version" << versionOf(model) << "inputSize" << model.inputSize << "sheets"
            << model.sheets << "threshold" << thresholdOf(model) << "method" << model.method;
    if (model.thresholdGiven)
        storage << "given" << 1;
    writeFrame(storage, "frame1", model.frame1);
    writeFrame(storage, "frame2", model.frame2);
    writeGeometry(storage, model.geometry);
    if (model.hasDeviations)
        storage << "aligned" << static_cast<int>(model.aligned);
    const Mat covariance = poseCovarianceOf(model);
    if (!covariance.empty())
        writeList(storage, "covariance", Matx66d(covariance).val, 36);

    storage << "pieceCount" << static_cast<int>(model.pieces.size()) << "pieces"
            << "[";
    for (const Piece& piece : model.pieces)
        writePiece(storage, piece);
    storage << "]";
    if (model.seamless)
        writePiece(storage << "seamless", *model.seamless);
    storage << "kept"
            << "{";
    writePairs(storage, model.kept.span());
    writeList(storage, "row", model.keptRow.data(), model.keptRow.size());
    writeList(storage, "piece", model.keptPiece.data(), model.keptPiece.size());
    storage << "}"
            << "end" << END_MARK;
}

Model readModel(const FileNode& node)
{
    const Section root(node, "views");
    const int version = root.number("version", 1);
    if (version > FORMAT_VERSION)
        CV_Error_(Error::StsUnsupportedFormat,
                  ("the views have format version %d; expected at most %d. They need a newer svmcv",
                   version, FORMAT_VERSION));
    expectEnd(root);

    Model model;
    model.inputSize = root.number<int>("inputSize", 0, MAX_MATCHES);
    model.threshold = root.number("threshold", 0.0);
    model.thresholdGiven = readFlag(root, "given");
    model.frame1 = readFrame(root.section("frame1"));
    model.frame2 = readFrame(root.section("frame2"));
    model.geometry = readGeometry(root);
    model.aligned = readFlag(root, "aligned");
    model.hasDeviations = !root["aligned"].empty();
    if (model.hasDeviations && !model.geometry.poses.empty())
        model.geometry.covariance = Mat(root.list<double>("covariance", 36), true).reshape(1, 6);
    // Older files do not name their method, so they get the freest that gives their geometry.
    const int kind = model.geometry.kind;
    model.method = !root["method"].empty() ? root.number<int>("method", 0, METHOD_TRANSLATION)
                   : kind == GEOMETRY_NONE ? METHOD_SHEETS
                   : kind == GEOMETRY_GENERAL || !model.geometry.binding ? METHOD_RIGID
                                                                         : METHOD_HOMOGRAPHY;
    readPieces(root, model);
    readKept(root.section("kept"), model);
    return model;
}

void writeSettings(FileStorage& storage, const Settings& settings)
{
    // A YAML file that is cut may still parse, so the first key announces the last.
    storage << "version" << FORMAT_VERSION;
    writeCameraPair(storage, settings.cameras);
    storage << "maxSheets" << settings.maxSheets << "threshold" << settings.threshold << "method"
            << settings.method << "end" << END_MARK;
}

Settings readSettings(const FileNode& node)
{
    const Section root(node, "filter");
    if (!root["version"].empty())
        expectEnd(root);
    Settings settings;
    settings.method = root.number("method", 0);
    settings.threshold = root.number("threshold", 0.0);
    settings.maxSheets = root.number("maxSheets", 0);
    settings.cameras = readCameraPair(root);
    checkSettings(settings);
    return settings;
}

} // namespace svmcv
} // namespace cv
