// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "lists.hpp"

namespace svmcv_python {
namespace {

// cv2's own KeyPoint and DMatch are a PyObject followed by the C++ struct, and copying that is ten
// times faster than going by attributes, as a type of any other name or size does.
template <typename T>
struct Wrapper
{
    static bool describes(const PyTypeObject* type, const char* name)
    {
        return type->tp_basicsize == sizeof(Wrapper) && std::strcmp(type->tp_name, name) == 0;
    }

    static py::object make(PyTypeObject* type, const T& content)
    {
        PyObject* const object = type->tp_alloc(type, 0);
        if (!object)
            throw py::error_already_set();
        reinterpret_cast<Wrapper*>(object)->value = content;
        return py::reinterpret_steal<py::object>(object);
    }

    PyObject head;
    T value;
};

//! Fills a place of a new tuple.
void putItem(const py::tuple& items, size_t place, py::handle item)
{
    PyObject* const owned = item.inc_ref().ptr();
    PyTuple_SET_ITEM(items.ptr(), place, owned);
}

// Objects are told from numbers by the attribute. Empty rows of a nested list tell nothing, so the
// first item decides.
Form formOf(const py::handle& object, const char* attribute, bool nested = false)
{
    if (py::isinstance<py::array>(object))
        return object.cast<py::array>().dtype().kind() == 'O' ? FORM_OBJECTS : FORM_ARRAY;
    if (!isSequence(object))
        return FORM_ARRAY;
    for (const py::handle item : object)
    {
        if (py::hasattr(item, attribute))
            return FORM_OBJECTS;
        const Form form = nested ? formOf(item, attribute) : FORM_ARRAY;
        if (form != FORM_UNKNOWN)
            return form;
    }
    return FORM_UNKNOWN;
}

template <typename T>
T attributeOf(const py::handle& item, const char* field, const char* name, const char* type)
{
    py::detail::make_caster<T> caster;
    if (py::hasattr(item, field) && caster.load(py::getattr(item, field), true))
        return py::detail::cast_op<T>(caster);
    throw py::type_error(cv::format("%s must hold %s objects, but one is a %s with no usable %s",
                                    name, type, typeName(item).c_str(), field));
}

template <typename T, typename Read>
std::vector<T> readEach(const py::tuple& items, const char* cv2Type, const Read& byAttributes)
{
    std::vector<T> values;
    values.reserve(items.size());
    const PyTypeObject* wrapper = nullptr;
    for (const py::handle item : items)
    {
        const PyTypeObject* type = Py_TYPE(item.ptr());
        if (type != wrapper && Wrapper<T>::describes(type, cv2Type))
            wrapper = type;
        values.push_back(type == wrapper ? reinterpret_cast<const Wrapper<T>*>(item.ptr())->value
                                         : byAttributes(item));
    }
    return values;
}

template <typename T, typename Make>
py::tuple writeEach(const std::vector<T>& values, const char* cv2Type, const Make& byConstructor)
{
    py::tuple items(values.size());
    if (values.empty())
        return items;
    const py::object type = py::module_::import("cv2").attr(std::strchr(cv2Type, '.') + 1);
    PyTypeObject* const made = Py_TYPE(type().ptr());
    const bool wraps = Wrapper<T>::describes(made, cv2Type);
    for (size_t i = 0; i < values.size(); i++)
    {
        putItem(items, i,
                wraps ? Wrapper<T>::make(made, values[i]) : byConstructor(type, values[i]));
    }
    return items;
}

template <typename T>
void readKeypointRows(const py::array& source, py::ssize_t width, Keypoints& keypoints)
{
    const Packed<T> array(source);
    const T* const end = array.data() + array.size();
    bool exact = true;
    keypoints.all.reserve(array.size() / width);
    for (const T* row = array.data(); row < end; row += width)
    {
        const cv::Point2f place(cv::Point_<T>(row[0], row[1]));
        exact = exact && place.x == row[0] && place.y == row[1];
        keypoints.all.emplace_back(place, width > 2 ? static_cast<float>(row[2]) : 0,
                                   width > 3 ? static_cast<float>(row[3]) : -1);
    }
    if (exact)
        return;
    keypoints.places.reserve(keypoints.all.size());
    for (const T* row = array.data(); row < end; row += width)
        keypoints.places.emplace_back(row[0], row[1]);
}

// Read as x, y and size, unit rays all round a camera would be folded, with negative sizes.
void refuseRays(const std::vector<cv::KeyPoint>& keypoints, const char* name)
{
    const float rounding = 0.01f; // of a squared length, with three decimals
    size_t behind = 0;
    for (const cv::KeyPoint& k : keypoints)
    {
        if (std::abs(k.pt.dot(k.pt) + k.size * k.size - 1) > rounding)
            return;
        behind += k.size < 0;
    }
    if (behind > 0 && behind < keypoints.size())
        throw py::value_error(
            cv::format("%s holds unit rays on both sides of the camera, as from a 360 degree one; "
                       "expected rows of x, y[, size[, angle]]. Pass the pixels of the panorama",
                       name));
}

py::tuple flatten(Object object, std::vector<size_t>& rowEnds)
{
    std::vector<py::tuple> rows;
    size_t total = 0;
    rows.reserve(py::len(object));
    rowEnds.reserve(rows.capacity());
    for (const py::handle row : py::tuple(object))
    {
        if (!isSequence(row) && !py::isinstance<py::iterable>(row))
            throw py::type_error("matches must hold rows of cv2.DMatch, not " + typeName(row));
        rows.emplace_back(py::reinterpret_borrow<py::object>(row));
        total += PyTuple_GET_SIZE(rows.back().ptr());
        rowEnds.push_back(total);
    }
    py::tuple items(total);
    size_t next = 0;
    for (const py::tuple& row : rows)
        for (const py::handle item : row)
            putItem(items, next++, item);
    return items;
}

int indexOf(double value)
{
    if (!(std::abs(value) <= INT_MAX) || value != static_cast<int>(value))
        throw py::value_error("matches holds the index " + std::string(py::str(py::float_(value))) +
                              "; expected a whole number below the count of keypoints");
    return static_cast<int>(value);
}

// Read as queryIdx, trainIdx and distance, rows of (batch, i, j) would all start from the first few
// keypoints, many times each, and every distance would happen to be an index.
void refuseBatchRows(const std::vector<cv::DMatch>& rows, size_t count1, size_t count2)
{
    size_t batches = 1;
    for (const cv::DMatch& row : rows)
    {
        if (row.queryIdx < 0 || static_cast<size_t>(row.trainIdx) >= count1 ||
            !(row.distance >= 0 && row.distance < static_cast<float>(count2)) ||
            row.distance != std::floor(row.distance))
            return;
        batches = std::max(batches, static_cast<size_t>(row.queryIdx) + 1);
    }
    if (batches * cv::svmcv::MIN_MATCHES <= std::min(rows.size(), count1))
        throw py::value_error(cv::format(
            "matches looks like rows of (batch, i, j): %zu rows start with a number below %zu; "
            "expected rows of queryIdx, trainIdx[, distance]. Pass one pair at a time, as "
            "matches[matches[:, 0] == batch, 1:]",
            rows.size(), batches));
}

bool listsPartners(const py::array& array, size_t count1)
{
    const auto count = static_cast<py::ssize_t>(count1);
    if (array.size() != count || count == 0)
        return false;
    // One row of 2 or 3 is a match.
    return array.ndim() == 1 || (array.ndim() == 2 && array.shape(1) == 1) ||
           (array.ndim() == 2 && array.shape(0) == 1 && count > 3);
}

} // namespace

Keypoints::Keypoints(Object object, const char* name) : form(formOf(object, "pt"))
{
    if (form != FORM_ARRAY)
    {
        const char* const type = "cv2.KeyPoint";
        all = readEach<cv::KeyPoint>(py::tuple(object), type, [&](const py::handle& item) {
            const auto xy = attributeOf<std::pair<float, float>>(item, "pt", name, type);
            return cv::KeyPoint(xy.first, xy.second, attributeOf<float>(item, "size", name, type),
                                attributeOf<float>(item, "angle", name, type),
                                attributeOf<float>(item, "response", name, type));
        });
        return;
    }
    const py::array given = numbersOf(object, name);
    if (given.size() == 0)
        return;
    const py::array array = withoutBatch(withoutBatch(given, 3), 2);
    const py::ssize_t width = array.ndim() > 1 ? array.shape(array.ndim() - 1) : 0;
    if (width < 2 || width > 4 || array.size() != array.shape(0) * width)
        refuseShape(given, name,
                    "rows of x, y[, size[, angle]] of one image, or cv2.KeyPoint objects");
    if (py::isinstance<py::array_t<float>>(array))
        readKeypointRows<float>(array, width, *this);
    else
        readKeypointRows<double>(array, width, *this);
    if (width == 3)
        refuseRays(all, name);
}

py::object Keypoints::toPython() const
{
    if (form != FORM_ARRAY)
        return writeEach(all, "cv2.KeyPoint", [](Object type, const cv::KeyPoint& k) {
            return type(k.pt.x, k.pt.y, k.size, k.angle, k.response, k.octave, k.class_id);
        });
    const cv::svmcv::KeypointList keypoints = list();
    std::vector<cv::Vec4d> rows(all.size());
    for (int i = 0; i < static_cast<int>(rows.size()); i++)
        rows[i] = cv::Vec4d(keypoints.place(i).x, keypoints.place(i).y, all[i].size, all[i].angle);
    return py::array_t<double>({rows.size(), size_t(4)}, rows.empty() ? nullptr : rows[0].val);
}

Matches::Matches(Object object, bool knn, const Keypoints& first, Keypoints& second)
    : given(py::none())
{
    const Form form = formOf(object, "queryIdx", knn);
    if (form == FORM_UNKNOWN && firstKnown(first.form, second.form) == FORM_ARRAY)
        return;
    if (form != FORM_ARRAY)
    {
        readObjects(object, knn);
        return;
    }
    const py::array array = numbersOf(object, "matches");
    if (!knn && listsPartners(array, first.all.size()))
    {
        readPartners(array, second);
        return;
    }
    readRows(withoutBatch(array, knn ? 3 : 2), knn);
    if (!knn && given.cast<py::array>().shape(1) == 3)
        refuseBatchRows(all, first.all.size(), second.all.size());
}

void Matches::readObjects(Object object, bool knn)
{
    // A tuple of our own, which no other thread can change while the GIL is released.
    const py::tuple items = knn ? flatten(object, rowEnds) : py::tuple(object);
    given = items;
    const char *const type = "cv2.DMatch", *const name = "matches";
    all = readEach<cv::DMatch>(items, type, [&](const py::handle& item) {
        return cv::DMatch(attributeOf<int>(item, "queryIdx", name, type),
                          attributeOf<int>(item, "trainIdx", name, type),
                          py::hasattr(item, "imgIdx") ? attributeOf<int>(item, "imgIdx", name, type)
                                                      : -1,
                          attributeOf<float>(item, "distance", name, type));
    });
}

void Matches::readRows(py::array array, bool knn)
{
    if (array.size() == 0 && array.ndim() < (knn ? 3 : 2))
        array = knn ? array.reshape({0, 1, 2}) : array.reshape({0, 2});
    const py::ssize_t width = array.ndim() == (knn ? 3 : 2) ? array.shape(array.ndim() - 1) : 0;
    if (width != 2 && width != 3)
        refuseShape(array, "matches",
                    knn ? "(N, k, 2 or 3): queryIdx, trainIdx[, distance]; or rows of cv2.DMatch"
                        : "(N, 2 or 3): queryIdx, trainIdx[, distance]; or a partner or -1 for "
                          "each of keypoints1; or cv2.DMatch objects");
    given = array.reshape({array.size() / width, width});
    const Packed<double> values(given);
    all.reserve(values.shape(0));
    for (const double *row = values.data(), *end = row + values.size(); row < end; row += width)
        all.emplace_back(indexOf(row[0]), indexOf(row[1]),
                         width > 2 ? static_cast<float>(row[2]) : 0);
    for (py::ssize_t i = 0; knn && i < array.shape(0); i++)
        rowEnds.push_back((i + 1) * array.shape(1));
}

// A keypoint without a partner gets one that is not finite. The filter passes over that match, and
// the labels line up with the caller's array.
void Matches::readPartners(const py::array& array, Keypoints& second)
{
    const Packed<double> partners(array);
    const int nobody = static_cast<int>(second.all.size());
    all.reserve(partners.size());
    for (int i = 0; i < partners.size(); i++)
    {
        const int partner = indexOf(partners.data()[i]);
        if (partner < -1 || partner >= nobody)
            throw py::value_error(cv::format("matches: keypoint %d has the partner %d; expected -1 "
                                             "or an index into keypoints2, whose size is %d",
                                             i, partner, nobody));
        all.emplace_back(i, partner < 0 ? nobody : partner, 0.f);
    }
    second.all.emplace_back(NAN, NAN, 0.f);
    if (!second.places.empty())
        second.places.emplace_back(NAN, NAN);
}

std::vector<std::vector<cv::DMatch>> Matches::rows() const
{
    std::vector<std::vector<cv::DMatch>> result;
    result.reserve(rowEnds.size());
    size_t begin = 0;
    for (const size_t end : rowEnds)
    {
        result.emplace_back(all.data() + begin, all.data() + end);
        begin = end;
    }
    return result;
}

py::object Matches::kept(const std::vector<int>& labels) const
{
    CV_Assert(labels.size() == all.size());
    std::vector<py::ssize_t> numbers(labels.size() + 1);
    size_t count = 0;
    for (size_t i = 0; i < labels.size(); i++)
    {
        numbers[count] = static_cast<py::ssize_t>(i);
        count += labels[i] != 0;
    }
    if (py::isinstance<py::array>(given))
        return given.attr("take")(py::array_t<py::ssize_t>(py::ssize_t(count), numbers.data()), 0);
    if (given.is_none())
    {
        std::vector<cv::DMatch> matches(count);
        for (size_t k = 0; k < count; k++)
            matches[k] = all[numbers[k]];
        return matchesIn(FORM_ARRAY, matches);
    }
    py::tuple items(count);
    for (size_t k = 0; k < count; k++)
        putItem(items, k, PyTuple_GET_ITEM(given.ptr(), numbers[k]));
    return std::move(items);
}

py::object matchesIn(Form form, const std::vector<cv::DMatch>& matches)
{
    if (form != FORM_ARRAY)
        return writeEach(matches, "cv2.DMatch", [](Object type, const cv::DMatch& match) {
            return type(match.queryIdx, match.trainIdx, match.imgIdx, match.distance);
        });
    py::array_t<int> rows({matches.size(), size_t(2)});
    int* entry = rows.mutable_data();
    for (const cv::DMatch& match : matches)
    {
        *entry++ = match.queryIdx;
        *entry++ = match.trainIdx;
    }
    return std::move(rows);
}

py::object distancesOf(const std::vector<cv::DMatch>& matches)
{
    py::array_t<float> distances(static_cast<py::ssize_t>(matches.size()));
    std::transform(matches.begin(), matches.end(), distances.mutable_data(),
                   [](const cv::DMatch& match) { return match.distance; });
    return std::move(distances);
}

} // namespace svmcv_python
