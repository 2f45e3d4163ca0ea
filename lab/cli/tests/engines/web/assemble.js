// Runs luma.gl's own assemblers. It needs no browser.

/**
 * @typedef {object} Request
 * @property {"wgsl" | "glsl"} language
 * @property {string} gpu The maker by which luma.gl chooses its defines.
 * @property {"fp64arithmetic" | "fp64"} module The module to ask for, which brings what it needs.
 * @property {Record<string, string>} texts What replaces the source of some modules, by their names.
 */

/**
 * A shader that has nothing but the module.
 * @param {any} luma `@luma.gl/shadertools` or `@luma.gl/shaders`.
 * @param {Request} request
 * @returns {string}
 */
export function assemble(luma, { language, gpu, module, texts }) {
  for (const [name, text] of Object.entries(texts)) {
    for (const field of language === "wgsl" ? ["source"] : ["vs", "fs"]) luma[name][field] = text;
  }
  const type = language === "wgsl" ? "webgpu" : "webgl";
  const platformInfo = { type, gpu, shaderLanguage: language, shaderLanguageVersion: 300 };
  const common = { modules: [luma[module]], platformInfo: { ...platformInfo, features: new Set() } };
  if (language === "wgsl") {
    const source = "@compute @workgroup_size(1) fn main() {}";
    return new luma.WGSLShaderAssembler().assembleWGSLShader({ ...common, source }).source;
  }
  const empty = "#version 300 es\nvoid main() {}";
  const assembler = new luma.GLSLShaderAssembler();
  return assembler.assembleGLSLShaderPair({ ...common, vs: empty, fs: empty }).vs;
}
