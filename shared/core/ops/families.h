// Each family of ops has a file of its own, and adds itself to the table.
#pragma once

#include "ops/registry.h"

namespace tfdml {

void register_activation_ops(OpRegistry& ops);
void register_argmax_pooling_ops(OpRegistry& ops);
void register_arithmetic_ops(OpRegistry& ops);
void register_block_gru_ops(OpRegistry& ops);
void register_block_lstm_ops(OpRegistry& ops);
void register_cast_ops(OpRegistry& ops);
void register_color_ops(OpRegistry& ops);
void register_complex_ops(OpRegistry& ops);
void register_convolution_ops(OpRegistry& ops);
void register_creation_ops(OpRegistry& ops);
void register_crop_and_resize_ops(OpRegistry& ops);
void register_data_format_ops(OpRegistry& ops);
void register_diagonal_ops(OpRegistry& ops);
void register_einsum_ops(OpRegistry& ops);
void register_fourier_ops(OpRegistry& ops);
void register_gather_ops(OpRegistry& ops);
void register_global_normalization_ops(OpRegistry& ops);
void register_layout_ops(OpRegistry& ops);
void register_local_response_ops(OpRegistry& ops);
void register_logic_ops(OpRegistry& ops);
void register_loss_ops(OpRegistry& ops);
void register_matmul_ops(OpRegistry& ops);
void register_morphology_ops(OpRegistry& ops);
void register_normalization_ops(OpRegistry& ops);
void register_optimizer_ops(OpRegistry& ops);
void register_padding_ops(OpRegistry& ops);
void register_patch_ops(OpRegistry& ops);
void register_pooling_ops(OpRegistry& ops);
void register_projective_ops(OpRegistry& ops);
void register_qr_ops(OpRegistry& ops);
void register_quantization_ops(OpRegistry& ops);
void register_random_ops(OpRegistry& ops);
void register_recurrent_ops(OpRegistry& ops);
void register_recurrent_params_ops(OpRegistry& ops);
void register_reduction_ops(OpRegistry& ops);
void register_reference_ops(OpRegistry& ops);
void register_resampling_ops(OpRegistry& ops);
void register_resize_ops(OpRegistry& ops);
void register_scatter_ops(OpRegistry& ops);
void register_search_ops(OpRegistry& ops);
void register_segment_ops(OpRegistry& ops);
void register_shape_ops(OpRegistry& ops);
void register_slicing_ops(OpRegistry& ops);
void register_sorting_ops(OpRegistry& ops);
void register_sparse_ops(OpRegistry& ops);
void register_special_ops(OpRegistry& ops);
void register_trigonometric_ops(OpRegistry& ops);
void register_variable_ops(OpRegistry& ops);
void register_volume_convolution_ops(OpRegistry& ops);
void register_volume_pooling_ops(OpRegistry& ops);

}  // namespace tfdml
