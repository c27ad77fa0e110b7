// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "opencv2/core/hal/intrin.hpp"

#ifdef SVMCV_HAVE_OPENBLAS
#include <cblas.h>
#endif
#ifdef SVMCV_HAVE_FAISS
#include <faiss/IndexBinaryFlat.h>
#include <faiss/IndexFlat.h>
#include <omp.h>
#endif

namespace svmcv_test {
namespace {

bool isBinary(const Mat& descriptors)
{
    return descriptors.depth() == CV_8U;
}

#ifdef SVMCV_HAVE_OPENBLAS
//! A product of so many queries by so many train rows stays in the L2 cache while it is scanned.
const int QUERY_BLOCK = 512, TRAIN_BLOCK = 512;

struct TwoNearest
{
    float nearest = FLT_MAX, second = FLT_MAX;
    int index = 0;

    void add(float distance, int candidate)
    {
        second = std::min(second, std::max(nearest, distance));
        index = distance < nearest ? candidate : index;
        nearest = std::min(nearest, distance);
    }

    //! Most runs of a row hold nothing nearer than the second, and are passed over by SIMD.
    void scan(const float* products, const float* norms, int count, int firstIndex)
    {
        const int run = 16;
        for (int start = 0; start < count; start += run)
        {
            const auto at = [&](int i) {
                return v_muladd(v_load(products + start + i), v_setall_f32(1),
                                v_load(norms + start + i));
            };
            if (start + run <= count &&
                v_reduce_min(v_min(v_min(at(0), at(4)), v_min(at(8), at(12)))) >= second)
                continue;
            for (int i = start; i < std::min(start + run, count); ++i)
                add(products[i] + norms[i], firstIndex + i);
        }
    }
};

//! Bits become 0 and 1, whose squared L2 distance is their Hamming distance.
Mat1f asFloats(const Mat& descriptors)
{
    if (!isBinary(descriptors))
        return descriptors;
    Mat1f bits(descriptors.rows, 8 * descriptors.cols);
    for (int i = 0; i < bits.rows; ++i)
        for (int bit = 0; bit < 8; ++bit)
            for (int byte = 0; byte < descriptors.cols; ++byte)
                bits(i, bit * descriptors.cols + byte) =
                    static_cast<float>(descriptors.at<uchar>(i, byte) >> bit & 1);
    return bits;
}

//! |q - t|^2 = |q|^2 + |t|^2 - 2 q t, with the products by sgemm.
std::vector<DMatch> searchByOpenBlas(const Mat& queries, const Mat& train)
{
    openblas_set_num_threads(1);
    const Mat1f rows1 = asFloats(queries), rows2 = asFloats(train);
    const auto norm2 = [&](const float* row) { return cblas_sdot(rows1.cols, row, 1, row, 1); };
    std::vector<float> norms2(rows2.rows);
    for (int j = 0; j < rows2.rows; ++j)
        norms2[j] = norm2(rows2[j]);
    std::vector<TwoNearest> found(rows1.rows);
    Mat1f products(QUERY_BLOCK, TRAIN_BLOCK);
    for (int top = 0; top < rows1.rows; top += QUERY_BLOCK)
        for (int left = 0; left < rows2.rows; left += TRAIN_BLOCK)
        {
            const int height = std::min(QUERY_BLOCK, rows1.rows - top);
            const int width = std::min(TRAIN_BLOCK, rows2.rows - left);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, height, width, rows1.cols, -2,
                        rows1[top], rows1.cols, rows2[left], rows2.cols, 0, products[0],
                        TRAIN_BLOCK);
            for (int i = 0; i < height; ++i)
                found[top + i].scan(products[i], &norms2[left], width, left);
        }
    std::vector<DMatch> matches(rows1.rows);
    for (int i = 0; i < rows1.rows; ++i)
    {
        const float own = norm2(rows1[i]);
        const float ratio = loweRatio(found[i].nearest + own, found[i].second + own);
        matches[i] = DMatch(i, found[i].index, isBinary(queries) ? ratio : std::sqrt(ratio));
    }
    return matches;
}
#endif

#ifdef SVMCV_HAVE_FAISS
template <typename Index, typename Element, typename Distance>
std::vector<DMatch> searchFlatIndex(const Mat& queries, const Mat& train, int dimensions)
{
    Index index(dimensions);
    index.add(train.rows, train.ptr<Element>());
    std::vector<Distance> distances(2 * static_cast<size_t>(queries.rows));
    std::vector<int64_t> found(distances.size());
    index.search(queries.rows, queries.ptr<Element>(), 2, distances.data(), found.data());
    std::vector<DMatch> matches(queries.rows);
    for (size_t i = 0; i < matches.size(); ++i)
    {
        const float ratio = loweRatio(static_cast<float>(distances[2 * i]),
                                      static_cast<float>(distances[2 * i + 1]));
        matches[i] = DMatch(static_cast<int>(i), static_cast<int>(found[2 * i]),
                            isBinary(queries) ? ratio : std::sqrt(ratio));
    }
    return matches;
}

std::vector<DMatch> searchByFaiss(const Mat& queries, const Mat& train)
{
    omp_set_num_threads(1);
#ifdef SVMCV_HAVE_OPENBLAS
    openblas_set_num_threads(1);
#endif
    return isBinary(queries)
               ? searchFlatIndex<faiss::IndexBinaryFlat, uchar, int>(queries, train, 8 * train.cols)
               : searchFlatIndex<faiss::IndexFlatL2, float, float>(queries, train, train.cols);
}
#endif

//! FLANN has its default k-d trees, and for bits LSH with 6 tables, keys of 12 bits and one level
//! of probes.
template <bool exact>
std::vector<DMatch> searchByOpenCv(const Mat& queries, const Mat& train)
{
    std::vector<std::vector<DMatch>> rows;
    if (exact)
        BFMatcher(isBinary(queries) ? NORM_HAMMING : NORM_L2).knnMatch(queries, train, rows, 2);
    else if (isBinary(queries))
        FlannBasedMatcher(makePtr<flann::LshIndexParams>(6, 12, 1))
            .knnMatch(queries, train, rows, 2);
    else
        FlannBasedMatcher().knnMatch(queries, train, rows, 2);
    return withRatios(rows, 2); // LSH may find fewer.
}

} // namespace

std::vector<SearchPeer> searchPeers()
{
    return {
#ifdef SVMCV_HAVE_OPENBLAS
        {"openblas", true, searchByOpenBlas},
#endif
#ifdef SVMCV_HAVE_FAISS
        {"faiss", true, searchByFaiss},
#endif
        {"bfmatcher", true, searchByOpenCv<true>},
        {"flann", false, searchByOpenCv<false>}};
}

std::string instructionSet()
{
    if (checkHardwareSupport(CV_CPU_AVX512_SKX))
        return "AVX-512";
    return checkHardwareSupport(CV_CPU_AVX2) ? "AVX2" : "baseline";
}

std::string describeSearchKernels()
{
    std::string text = "svmcv on " + instructionSet();
#ifdef SVMCV_HAVE_OPENBLAS
    text += std::string(", OpenBLAS on its ") + openblas_get_corename() + " kernel";
#endif
    return text;
}

} // namespace svmcv_test
