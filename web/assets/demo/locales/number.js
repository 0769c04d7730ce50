/** English and Chinese group digits alike. @param {number} value */
export const formatCount = (value) => value.toLocaleString("en");
