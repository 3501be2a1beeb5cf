import { expect, test } from '@jest/globals';
import { parsePublicUrl, stripBasePath } from '../src/platform/common/public-url.js';

test('KOLMO_PUBLIC_URL gives an origin and a base path that needs no escaping', () => {
  expect(parsePublicUrl('https://example.com:443/a/b/')).toEqual({
    origin: 'https://example.com',
    basePath: '/a/b',
  });
  expect(parsePublicUrl('http://example.com:8080')).toEqual({
    origin: 'http://example.com:8080',
    basePath: '',
  });
  for (const text of [
    '/kolmo/',
    'localhost:80',
    'http://u@a/',
    'http://a/?b',
    "http://a/b'c",
    'http://a//b',
    'http://a/$&',
  ])
    expect(() => parsePublicUrl(text)).toThrow(/KOLMO_PUBLIC_URL/);
});

test('the base path is stripped once, and only as whole segments', () => {
  const urls = ['/images', '/images?a', '/images/images/1', '/imagesque', '/healthz'];
  expect(urls.map((url) => stripBasePath(url, '/images'))).toEqual([
    '/',
    '/?a',
    '/images/1',
    '/imagesque',
    '/healthz',
  ]);
});
