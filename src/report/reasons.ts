import type { Reasons } from '../command/spec.js';

/** The reasons for which a row of any table or layer may be rejected. A job's own are in its specs. */
export const REASONS: Reasons = {
  bad_encoding: ['Bytes that are not text', '含有无法解码的字节'],
  bad_quoting: ['A quote never closes', '引号未闭合'],
  bad_field_count: ['Too few or too many cells', '字段数不符'],
  repeated_header: ['The header again', '重复的表头'],
  bad_json: ['Not a JSON object', '不是 JSON 对象'],
  placeholder_id: ['A placeholder for an id', '编号为占位值'],
  masked_id: ['The id is masked', '编号已脱敏遮盖'],
  rounded_id: ['The id has been rounded', '编号已被舍入'],
  ambiguous_time: ['In an hour that the clocks repeat', '处于夏令时重复的一小时'],
  nonexistent_time: ['In an hour that the clocks skip', '处于夏令时跳过的一小时'],
  placeholder_time: ['A stand-in for no time', '时间为占位值'],
  bad_time: ['The time cannot be read', '时间无法识别'],
  filtered: ['Left out by an option', '被筛选条件排除'],
  duplicate: ['Repeats another row', '与另一行重复'],
  bad_position: ['The position cannot be used', '位置无效'],
  out_of_range: ['Out of range', '数值超出范围'],
  zero_position: ['At 0, 0', '位置为 0, 0'],
  bad_number: ['A number cannot be read', '数值无法识别'],
  bad_geometry: ['The geometry cannot be read', '几何图形无法识别'],
  bad_points: ['The plot lacks points, or has one that is no number', '地块缺少界址点，或坐标不是数字'],
  curved_geometry: [
    'The geometry is a surface in space, or a curve that is not read',
    '几何图形是三维曲面或无法读取的曲线',
  ],
  too_many_vertices: ['Too many vertices', '顶点过多'],
  no_area: ['A polygon with no area', '多边形面积为零'],
  no_geometry: ['No geometry', '缺少几何图形'],
  not_point: ['A line, a polygon or several points', '是线、面或多点'],
  not_polygon: ['A point or a line', '是点或线'],
};
